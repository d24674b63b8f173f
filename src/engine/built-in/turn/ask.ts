import { setTimeout as sleep } from 'node:timers/promises';
import { type ModelReply, RouterFailure } from '../router/types';
import { PYTHON } from './blocks';
import type { Turn } from './turn';

/** A prompt of this many tokens, or of half the context, may be why a provider refuses a request. */
const LARGE_PROMPT_TOKENS = 8000;

/** Gets the model's next reply, with limited retries for temporary errors and overlong prompts. */
export async function askModel(turn: Turn): Promise<ModelReply> {
  const { config, context } = turn;
  const ratios = [...config.context.overflow_ratios];
  if (context.tokens > turn.contextBudget) shrink(turn, turn.contextBudget * (ratios[0] ?? 1));

  let hasGuessedOverflow = false;
  for (let errors = 0; ;) {
    try {
      return await askOnce(turn);
    } catch (error) {
      if (!(error instanceof RouterFailure)) throw error;
      if (error.kind === 'overflow') {
        // The provider has just shown that the window is no larger than what it was sent.
        const window = Math.min(turn.contextBudget, context.tokens);
        if (!shrink(turn, window * ((ratios.length > 1 ? ratios.shift() : ratios[0]) ?? Infinity)))
          throw tooLong(error);
      } else if (error.kind === 'invalid' && !hasGuessedOverflow) {
        // Providers word "too long" in more ways than Vis can know.
        hasGuessedOverflow = true;
        const isLarge = context.tokens > Math.min(LARGE_PROMPT_TOKENS, turn.contextBudget / 2);
        if (!isLarge || !shrink(turn, context.tokens / 2)) throw error;
      } else if (error.kind === 'unavailable' && ++errors < config.turn.max_provider_errors) {
        const seconds = config.router.rate_limit.delays_seconds.slice(0, errors).at(-1) ?? 0;
        turn.emit({ type: 'notice', text: `${error.message}\nTrying again in ${seconds} s.` });
        await sleep(seconds * 1000, undefined, { signal: turn.signal });
      } else throw error;
    }
  }
}

async function askOnce(turn: Turn): Promise<ModelReply> {
  const { context, request, signal, prefer, reasoning } = turn;
  const { effort, extraBody, headers } = request;
  turn.debug('ask', { tokens: context.tokens, reasoning, prefer });
  const reply = await turn.router.ask({
    messages: context.messages,
    tool: PYTHON,
    onEvent: turn.emit,
    onPartialReply(part) {
      turn.spend(part);
      if (part.message.text || part.message.thoughts?.length) turn.partialReply = part;
    },
    prefer,
    reasoning,
    effort,
    extraBody,
    headers,
    signal,
  });
  context.calibrate(reply.tokens.input);
  turn.partialReply = undefined;
  turn.model = reply.model;
  turn.spend(reply);
  turn.emit({
    type: 'replied',
    contextTokens: reply.tokens.input + reply.tokens.output,
    contextWindow: turn.contextBudget,
  });
  return reply;
}

function shrink(turn: Turn, tokens: number): boolean {
  const shrank = turn.context.shrinkTo(tokens);
  if (shrank) turn.emit({ type: 'compacted' });
  return shrank;
}

function tooLong({ message }: RouterFailure): RouterFailure {
  const advice = 'Send less, start a new session, or pick a model with a larger context.';
  return new RouterFailure(
    'overflow',
    `${message}\nCompacting the conversation did not make it fit. ${advice}`,
  );
}
