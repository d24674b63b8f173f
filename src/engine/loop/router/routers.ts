import { isDeepStrictEqual } from 'node:util';
import type { Config, ProviderConfig } from '../../config/config';
import { secretsOf, secretVariables } from '../../config/variables';
import { FallbackRouter } from './fallback-router';
import { Provider, type ProviderMetrics, type Surroundings } from './provider';
import { Redactor } from './redactor';
import type { Router } from './router';

export interface RouterMetrics {
  /** In fallback order. Empty until the first router is built. */
  readonly providers: readonly ProviderMetrics[];
  readonly refreshLimit: Config['router']['refresh'] | null;
}

export type RoutersOptions = Pick<Surroundings, 'home' | 'env' | 'host'> & { now?: () => number };

/** Builds routers, which share each provider's health for as long as its settings stay the same. */
export class Routers {
  private readonly around: Surroundings;
  private providers: Provider[] = [];
  private limits: Config['router'] | null = null;

  constructor(options: RoutersOptions) {
    const elapsed = options.now ?? ((): number => performance.now());
    this.around = { ...options, now: options.now ?? Date.now, elapsed, redactor: new Redactor() };
  }

  /** Cheap, and reaches no provider, so a turn can start with a router for the latest config. */
  for(config: Config): Router {
    for (const name of secretVariables(config)) this.around.redactor.learn(this.around.env[name]);
    this.providers = config.providers.map(
      (each) => this.providers.find((old) => isDeepStrictEqual(old.config, each)) ?? this.add(each),
    );
    this.limits = config.router;
    return new FallbackRouter(this.providers, config, this.around);
  }

  metrics(): RouterMetrics {
    const { limits } = this;
    return {
      providers: limits ? this.providers.map((provider) => provider.metrics(limits)) : [],
      refreshLimit: limits?.refresh ?? null,
    };
  }

  private add(config: ProviderConfig): Provider {
    for (const value of secretsOf(config)) {
      if (!value.includes('$')) this.around.redactor.learn(value);
    }
    return new Provider(config, this.around);
  }
}
