import type { CodeRun } from '../../agents/chat/code-run';
import type { ModelReply } from '../router/types';
import type { TurnOutcome } from './request';
import type { Turn } from './turn';

/** After a step, the turn either ends or continues, perhaps with a remark for the model. */
export interface StepDecision {
  readonly outcome?: TurnOutcome;
  readonly remark?: string;
}

/** In a small context, the hint to fold comes at this share instead of at `hint_tokens`. */
const HINT_SHARE = 0.72;

/** Decides after each step whether the turn continues, and enforces all its limits. */
export class TurnLimits {
  private emptyReplies = 0;
  private rejectedAnswers = 0;
  private failedSteps = 0;
  private hasHinted = false;

  constructor(private readonly turn: Turn) {}

  async decide(reply: ModelReply, blocks: readonly CodeRun[]): Promise<StepDecision> {
    const text = this.turn.router.redact(reply.message.text).trim();
    if (text || blocks.length > 0) this.emptyReplies = 0;
    const decision = blocks.length > 0 ? this.onBlocks(blocks) : await this.onAnswer(reply, text);
    if (this.turn.signal.aborted) return { outcome: { status: 'cancelled', text: '' } };
    return decision.outcome ? decision : { ...decision, outcome: this.limitReached() };
  }

  private onBlocks(blocks: readonly CodeRun[]): StepDecision {
    const { question } = this.turn;
    if (question) return { outcome: { status: 'needs_input', ...question } };
    this.failedSteps = blocks.some(({ error }) => error) ? this.failedSteps + 1 : 0;
    const remarks = [this.escalate(), this.hint()].filter(Boolean);
    return { remark: remarks.join('\n') || undefined };
  }

  private async onAnswer(
    { model, finish, message }: ModelReply,
    text: string,
  ): Promise<StepDecision> {
    const { config, schema, session, signal } = this.turn;
    if (finish === 'filtered') return fail(`${model.id} declined to answer. ${text}`);
    if (text === '') {
      return ++this.emptyReplies < config.turn.max_empty_replies
        ? { remark: 'Your reply was empty. Call the tool, or give your final answer.' }
        : fail(`${model.id} sent ${this.emptyReplies} empty replies in a row. Try another model.`);
    }
    if (finish === 'length') return this.reject(text, 'It was cut off at the output limit.');
    if (message.phases?.at(-1)?.phase === 'commentary') return { remark: 'Go on.' };
    const { problem: mismatch, ...read } = schema?.read(text) ?? {};
    const problem = mismatch ?? (await session.toolbox.validate(text, signal));
    if (problem) return this.reject(text, problem);
    return { outcome: { status: 'complete', text, ...read } };
  }

  private reject(answer: string, why: string): StepDecision {
    if (++this.rejectedAnswers < this.turn.config.turn.max_rejected_answers) {
      return { remark: `Your answer was refused. ${why}\nFix that, then answer again.` };
    }
    const times = `The answer was refused ${this.rejectedAnswers} times (turn.max_rejected_answers).`;
    return fail(`${times} ${why}\n\nThe last answer was:\n${answer}`);
  }

  /** The level never falls again within a turn, as each change costs the provider's cache. */
  private escalate(): string | undefined {
    const { turn, failedSteps } = this;
    if (failedSteps === 0 || failedSteps % turn.config.turn.escalate_after !== 0) return undefined;
    // `off` leaves the level to the model, whose own may already be above `low`.
    turn.reasoning = turn.reasoning === 'low' ? 'medium' : 'high';
    return `${failedSteps} steps in a row have failed. Work out why before you try again.`;
  }

  private hint(): string | undefined {
    const { context, config, contextBudget } = this.turn;
    const wasOver = this.hasHinted;
    this.hasHinted =
      context.tokens > Math.min(config.context.hint_tokens, contextBudget * HINT_SHARE);
    if (wasOver || !this.hasHinted) return undefined;
    return `The context holds about ${context.tokens} of ${contextBudget} tokens. Use fold() on the steps that are settled.`;
  }

  private limitReached(): TurnOutcome | undefined {
    const { trace, usage, config } = this.turn;
    const { max_iterations, max_cost } = config.turn;
    const limit =
      (trace.length + 1 >= max_iterations &&
        `${max_iterations} iterations (turn.max_iterations)`) ||
      (usage.top.spent > max_cost && `$${max_cost} (turn.max_cost)`);
    if (!limit) return undefined;
    const text = `The turn has reached its limit of ${limit}.`;
    if (usage.depth > 0) return { status: 'error', text, failure: 'limit' };
    return {
      status: 'needs_input',
      text: `${text} Go on?`,
      options: ['Go on', 'Stop here'],
      failure: 'limit',
    };
  }
}

function fail(text: string): StepDecision {
  return { outcome: { status: 'error', text: text.trim(), failure: 'lasting' } };
}
