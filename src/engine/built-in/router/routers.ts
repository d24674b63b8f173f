import { isDeepStrictEqual } from 'node:util';
import type { Config, ProviderConfig } from '../../config/config';
import { secretsOf, secretVariables } from '../../config/variables';
import { Redactor } from './keys/redactor';
import { ModelProvider, type ProviderMetrics, type ProviderOptions } from './provider';
import { Router } from './router';

export interface RouterMetrics {
  /** In fallback order. Empty until the first router is built. */
  readonly providers: readonly ProviderMetrics[];
  readonly refreshLimit: Config['router']['refresh'] | null;
}

export type RoutersOptions = Pick<ProviderOptions, 'home' | 'env' | 'host'> & {
  now?: () => number;
};

/** Builds routers, which share each provider's health for as long as its settings stay the same. */
export class Routers {
  private readonly options: ProviderOptions;
  private providers: ModelProvider[] = [];
  private limits: Config['router'] | null = null;

  constructor(options: RoutersOptions) {
    const elapsed = options.now ?? ((): number => performance.now());
    this.options = { ...options, now: options.now ?? Date.now, elapsed, redactor: new Redactor() };
  }

  /** Cheap, and reaches no provider, so a turn can start with a router for the latest config. */
  routerFor(config: Config): Router {
    for (const name of secretVariables(config)) this.options.redactor.learn(this.options.env[name]);
    this.providers = config.providers.map(
      (each) => this.providers.find((old) => isDeepStrictEqual(old.config, each)) ?? this.add(each),
    );
    this.limits = config.router;
    return new Router(this.providers, config, this.options);
  }

  metrics(): RouterMetrics {
    const { limits } = this;
    return {
      providers: limits ? this.providers.map((provider) => provider.metrics(limits)) : [],
      refreshLimit: limits?.refresh ?? null,
    };
  }

  private add(config: ProviderConfig): ModelProvider {
    for (const value of secretsOf(config)) {
      if (!value.includes('$')) this.options.redactor.learn(value);
    }
    return new ModelProvider(config, this.options);
  }
}
