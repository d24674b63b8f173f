import type { Config } from '../../config/config';
import type { RawReply } from './api/read-reply';
import { DailyBudget } from './budget';
import { budgetCostOf, type ConfiguredModel, costOf } from './catalog';
import type { Redactor } from './keys/redactor';
import { cheapestFirst, preferred } from './preference';
import { isTransient, type ModelProvider, type ProviderOptions } from './provider';
import { ProviderError, type ProviderErrorKind } from './provider-error';
import {
  type RouterFailureKind,
  type ModelInfo,
  type ModelReply,
  type ModelRequest,
  RouterFailure,
} from './types';

interface Choice {
  readonly candidate: ConfiguredModel;
  readonly provider: ModelProvider;
  /** Asked for by name, so worth a try even after another model of its provider has failed. */
  readonly named: boolean;
}

/** A model that gave no answer, and why: a `ProviderError`, or the reason that it was not asked. */
interface FailedChoice extends Choice {
  readonly why: ProviderError | string;
}

const NO_PROVIDER =
  'No model provider is set up. Run "Vis: Set Provider" in VS Code, or add one under "providers" in ~/.vis/config.yml.';

/** Errors that the user has to fix. Falling back would hide them, and spend money elsewhere. */
const PERMANENT_ERRORS: Partial<Record<ProviderErrorKind, [RouterFailureKind, string]>> = {
  overflow: ['overflow', 'found the prompt too long'],
  auth: ['auth', 'refused its key. Run "Vis: Set Provider", or fix ~/.vis/config.yml'],
  billing: [
    'billing',
    "is out of credit. Check the provider's billing page, or pick another model",
  ],
  invalid: ['invalid', 'refused the request'],
};

/** Asks the configured models, in order, until one answers. */
export class Router {
  readonly redactor: Redactor;
  private readonly budget: DailyBudget;

  constructor(
    private readonly providers: readonly ModelProvider[],
    private readonly config: Config,
    options: ProviderOptions,
  ) {
    this.redactor = options.redactor;
    this.budget = new DailyBudget(options.home, config.router.budget, options.now);
  }

  /** Rejects with a `RouterFailure` or, once `signal` is aborted, with the signal's reason. */
  async ask(request: ModelRequest): Promise<ModelReply> {
    request.signal?.throwIfAborted();
    if (this.providers.length === 0) throw new RouterFailure('config', NO_PROVIDER);
    this.budget.check();
    const failed: FailedChoice[] = [];
    for (const choice of this.choices(request.prefer, request.cheapest)) {
      if (!isWorthTrying(choice, failed)) continue;
      const skipReason = choice.provider.skipReason(this.config.router);
      const outcome = skipReason ?? (await this.try(choice, request, failed.at(-1)));
      if (typeof outcome !== 'string' && !(outcome instanceof ProviderError)) return outcome;
      failed.push({ ...choice, why: outcome });
    }
    throw allFailed(failed);
  }

  /** Every configured model, in the order in which they would be tried. */
  models(prefer?: readonly string[]): ModelInfo[] {
    return this.choices(prefer).map(({ candidate }) => candidate.info);
  }

  /** Says which model answers in place of the first choice, or `null` while that is healthy. */
  routingNotice(prefer?: readonly string[]): string | null {
    const choices = this.choices(prefer);
    const skipReason = ({ provider }: Choice): string | undefined =>
      provider.skipReason(this.config.router);
    const [first] = choices;
    const reason = first && skipReason(first);
    if (!reason) return null;
    const { breaker, lastError = reason } = first.provider;
    const why = breaker.state === 'open' ? lastError : reason;
    const serving = choices.find((choice) => !skipReason(choice))?.candidate.info.id;
    const outlook = serving ? `routing to ${serving}` : 'and no other provider is available';
    return `${describeFailure({ ...first, why })}, ${outlook}`;
  }

  redact(text: string): string {
    return this.redactor.redact(text);
  }

  private async try(
    choice: Choice,
    request: ModelRequest,
    last?: FailedChoice,
  ): Promise<ModelReply | ProviderError> {
    const { candidate, provider } = choice;
    const { info } = candidate;
    if (last)
      request.onEvent?.({
        type: 'notice',
        text: `${describeFailure(last)}, routing to ${info.id}`,
      });
    const recorded = ({ message, finish, tokens }: RawReply): ModelReply => {
      const reply = {
        message: { ...message, by: info.id },
        finish,
        model: candidate.info,
        tokens,
        cost: costOf(candidate, tokens),
        budgetCost: budgetCostOf(candidate, tokens),
      };
      this.budget.spend(reply);
      return reply;
    };
    const onPartialReply = (part: RawReply): void => {
      const reply = recorded(part);
      request.onPartialReply?.(reply);
    };
    try {
      return recorded(
        await provider.ask(candidate, { ...request, onPartialReply }, this.config.router),
      );
    } catch (error) {
      if (!(error instanceof ProviderError)) throw error;
      const lasting = PERMANENT_ERRORS[error.kind];
      if (!lasting) return error;
      throw new RouterFailure(lasting[0], `${info.id} ${lasting[1]}. It said: ${error.message}`);
    }
  }

  private choices(prefer: readonly string[] = [], cheapest = false): Choice[] {
    const all = this.providers.flatMap(({ candidates }) => candidates);
    const named = preferred(all, cheapest ? prefer : [...prefer, ...this.config.models]);
    const usual = [...new Set([...preferred(all, this.config.models), ...all])];
    const order = new Set([...named, ...(cheapest ? cheapestFirst(usual) : usual)]);
    return [...order].flatMap((candidate) =>
      this.providers
        .filter(({ config }) => config === candidate.provider)
        .map((provider) => ({ candidate, provider, named: named.includes(candidate) })),
    );
  }
}

function isWorthTrying({ provider, named }: Choice, failed: readonly FailedChoice[]): boolean {
  return failed
    .filter((choice) => choice.provider === provider)
    .every(({ why }) => why instanceof ProviderError && (named || !isTransient(why)));
}

function describeFailure({ candidate, why }: FailedChoice): string {
  const { id } = candidate.info;
  if (typeof why === 'string') return `${id} is skipped (${why})`;
  if (why.kind === 'overloaded') return `${id} is overloaded`;
  if (why.kind === 'rate-limit') return `${id} is rate-limited`;
  return `${id} ${why.kind === 'unusable' ? 'cannot be used' : 'failed'} (${why.message})`;
}

function allFailed(failed: readonly FailedChoice[]): RouterFailure {
  const reasons = failed.map(
    ({ candidate, why }) =>
      `${candidate.info.id}: ${why instanceof ProviderError ? why.message : why}`,
  );
  const isTemporary = failed.some(({ why }) => why instanceof ProviderError && isTransient(why));
  const wasSkipped = failed.some(({ why }) => typeof why === 'string');
  const kind = isTemporary ? 'unavailable' : wasSkipped ? 'exhausted' : 'config';
  return new RouterFailure(kind, ['No model could answer.', ...reasons].join('\n'));
}
