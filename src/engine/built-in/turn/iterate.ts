import type { ModelMessage } from '../router/messages';
import type { ModelReply } from '../router/types';
import { summaryOf, type TurnStep } from '../sessions/step';
import { askModel } from './ask';
import { resultText, runBlocks } from './blocks';
import type { ContextSection } from './context';
import { TurnLimits } from './limits';
import type { TurnOutcome } from './request';
import type { Turn } from './turn';

/**
 * The agent's loop: ask the model, run its code and store the step, until `TurnLimits` ends the turn.
 * The model's mistakes go back to it. Rejects only if no model answers, or on a cancel.
 */
export async function iterate(turn: Turn): Promise<TurnOutcome> {
  const limits = new TurnLimits(turn);

  for (;;) {
    const started = performance.now();
    const reply = await askModel(turn).catch((error: unknown) => {
      if (turn.partialReply) turn.persist(stepOf(turn, turn.partialReply, started));
      throw error;
    });
    const { text, calls = [] } = reply.message;
    turn.debug('reply', { model: reply.model.id, text, calls, tokens: reply.tokens });

    const blocks = await runBlocks(turn, calls);
    const { outcome, remark } = await limits.decide(reply, blocks);
    const heard = outcome ? null : turn.host.takeNewInput?.();
    turn.debug('ruling', { blocks, remark, outcome });

    const step = stepOf(turn, reply, started, { blocks, remark, heard });
    turn.persist(step);
    if (outcome) return outcome;
    turn.context.add(sectionOf(reply, step));
  }
}

/** What followed a reply. */
type ReplyEffects = Partial<Pick<TurnStep, 'blocks' | 'remark' | 'heard'>>;

function stepOf(
  { router, trace, firstStep }: Turn,
  { model, message, tokens, cost }: ModelReply,
  started: number,
  { blocks = [], remark, heard }: ReplyEffects = {},
): TurnStep {
  return {
    step: firstStep + trace.length,
    iteration: trace.length + 1,
    model: model.id,
    thinking: router.redact((message.thoughts ?? []).map(({ text }) => text).join('\n\n')),
    response: router.redact(message.text),
    blocks,
    remark: remark ?? null,
    heard: heard ? router.redact(heard) : null,
    tokens: { input: tokens.input, output: tokens.output },
    cost: cost?.total ?? null,
    duration_ms: Math.round(performance.now() - started),
  };
}

function sectionOf({ message }: ModelReply, step: TurnStep): ContextSection {
  const results = step.blocks.map((block): ModelMessage => {
    const callId = message.calls?.[block.id]?.id ?? '';
    const text = `${resultText(block)}\n[step ${step.step}]`;
    return { role: 'tool', callId, text, isError: block.error !== null };
  });
  const said = message.text.trim() !== '' || results.length > 0;
  const words = [step.remark && `[vis] ${step.remark}`, step.heard].filter(Boolean).join('\n\n');
  return {
    step: step.step,
    messages: [
      ...(said ? [message] : []),
      ...results,
      ...(words ? [{ role: 'user', text: words } as const] : []),
    ],
    line: `[step ${step.step}, folded] ${summaryOf(step)}`,
    heard: step.heard,
  };
}
