import * as vscode from 'vscode';
import type { Engine } from '../../engine/host/engine';
import type { NeedAction } from '../../engine/overview/need-actions';
import type { NeedCard } from '../../engine/overview/need-cards';
import { takeAction } from '../../engine/overview/take-action';
import { Refusal } from '../../engine/system/errors';
import type { Host } from '../host';
import { assertWritable, controllerIn, showEnvironment } from '../folders';

/** A choice, and the card on which the user made it. */
export interface ChoiceRequest extends Pick<NeedCard, 'key' | 'seen'> {
  /** Its place among the card's choices. */
  readonly choice: number;
  readonly words?: string;
}

/** The editor's own commands, for the actions that show something. */
const COMMANDS: Readonly<Partial<Record<NeedAction['does'], string>>> = {
  approve: 'vis.approve',
  'approve-and-run': 'vis.approveAndRun',
  reject: 'vis.reject',
  review: 'vis.reviewLanding',
  open: 'vis.showRun',
};

/** Carries out a choice, unless what it was made on has gone or changed since. */
export async function applyChoice(
  { needs }: Host,
  engine: Engine,
  request: ChoiceRequest,
): Promise<void> {
  needs.refresh();
  const card = needs.of(engine).find(({ key }) => key === request.key);
  if (!card) throw new Refusal('That has been dealt with already.');
  const choice = card.choices[request.choice];
  if (!choice || card.seen !== request.seen)
    throw new Refusal('That has changed since you saw it.');
  const words = request.words?.trim() || null;
  if (choice.asks && !choice.optional && words === null) throw new Refusal('Enter a reply first.');
  await applyAction(engine, card, choice, words);
  needs.refresh();
}

async function applyAction(
  engine: Engine,
  card: NeedCard,
  action: NeedAction,
  words: string | null,
): Promise<unknown> {
  const { root, ask } = engine;
  const { env, seen, run } = card;
  const { executeCommand } = vscode.commands;
  if (action.does === 'show-seat') return executeCommand('vis.showSeat', { root, id: card.seat });
  const command = COMMANDS[action.does];
  if (command) {
    await showEnvironment(engine, env);
    const ref = card.ref ?? undefined;
    return executeCommand(command, { root, ref, seen, run, attempt: action.attempt });
  }
  assertWritable(engine);
  return takeAction(card, action, words, { controller: controllerIn(engine, env), ask, seen });
}
