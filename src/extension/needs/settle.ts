import * as vscode from 'vscode';
import { answerPermission, type Choice, type Engine, type NeedCard, Refusal } from '../../engine';
import type { Host } from '../host';

/** A choice, and the card on which the user made it. */
export interface Settling extends Pick<NeedCard, 'key' | 'seen'> {
  /** Its place among the card's choices. */
  readonly choice: number;
  readonly words?: string;
}

const COMMANDS = {
  approve: 'vis.approve',
  'approve-and-run': 'vis.approveAndRun',
  reject: 'vis.reject',
  review: 'vis.reviewLanding',
  open: 'vis.showRun',
} as const;

/** Carries out a choice, unless what it was made on has gone or changed since. */
export async function settle({ needs }: Host, engine: Engine, settling: Settling): Promise<void> {
  needs.look();
  const card = needs.of(engine).find(({ key }) => key === settling.key);
  if (!card) throw new Refusal('That has been dealt with already.');
  const choice = card.choices[settling.choice];
  if (!choice || card.seen !== settling.seen)
    throw new Refusal('That has changed since you saw it.');
  const text = choice.text ?? (settling.words?.trim() || null);
  if (choice.asks && !choice.optional && text === null) throw new Refusal('That needs some words.');
  await carryOut(engine, card, choice, text);
  needs.look();
}

async function carryOut(
  engine: Engine,
  card: NeedCard,
  { does }: Choice,
  text: string | null,
): Promise<unknown> {
  const { root, workspace, ask, options } = engine;
  const { env, seen, run } = card;
  const ref = card.ref ?? undefined;
  const controller = workspace.controller(engine.controller.caller, env);
  switch (does) {
    case 'allow':
    case 'allow-for-run':
    case 'deny': {
      if (options.readOnly !== undefined) throw new Refusal(options.readOnly);
      const answer = { allowed: does !== 'deny', text, forRun: does === 'allow-for-run' };
      return answerPermission(workspace.state, ask, card.id, answer);
    }
    case 'answer':
      return controller.run({
        type: 'question',
        action: 'complete',
        n: ref,
        text: text ?? '',
        seen,
      });
    case 'continue':
      return controller.run({ type: 'plan', action: does, n: ref, seen });
    case 'retry':
    case 'skip':
      return ask('judge', env, card.todo ?? '', { is: does });
    case 'send-back':
      return ask('judge', env, card.todo ?? '', { is: does, words: text ?? '' });
    case 'show-seat':
      return vscode.commands.executeCommand('vis.showSeat', { root, id: card.seat });
    default:
      if (env !== engine.environment.name) await engine.switchEnvironment(env);
      return vscode.commands.executeCommand(COMMANDS[does], { root, ref, seen, run });
  }
}
