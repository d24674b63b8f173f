import * as vscode from 'vscode';
import type { Engine } from '../../engine/host/engine';
import { Refusal } from '../../engine/system/errors';
import { pathOf } from '../files';
import { linesOf } from '../comments/quote';
import { input } from '../dialogs';
import { controllerIn, type Folders } from '../folders';
import { runningSeats, type SeatTarget } from '../seats/names';
import { keepTextOnError } from '../unsent-text';

export async function sendMessage(folders: Folders, to?: Partial<SeatTarget>): Promise<void> {
  const engine = await folders.pick(to?.root);
  const set = engine && (to?.id ? { to: to.id } : await recipient(folders, engine));
  const text =
    set && (await input({ title: 'Send Message', prompt: 'It reaches the agent once.' }));
  if (!engine || !text) return;
  // A seat hears only of its own environment, which need not be the current one.
  const env = engine.seats().find(({ id }) => id === to?.id)?.launch.env;
  const controller = env ? controllerIn(engine, env) : engine.controller;
  await keepTextOnError(text, controller.run({ type: 'message', action: 'create', text, set }));
}

/** The active editor's selection, as the brief of a message or a to-do. */
export function selectionBrief(folders: Folders): {
  holder?: Engine;
  place: string;
  brief: string;
} {
  const editor = vscode.window.activeTextEditor;
  if (!editor || editor.selection.isEmpty) throw new Refusal('Select some text first.');
  const { document, selection } = editor;
  const quote = document.getText(selection);
  const holder = folders.containing(document.uri);
  const place = `${holder ? pathOf(holder, document.uri) : document.fileName}:${linesOf(selection)}`;
  // Longer than any run of backticks inside, so that nothing in the selection ends the block.
  const fence = (quote.match(/`{3,}/g) ?? []).reduce(
    (a, b) => (b.length < a.length ? a : `${b}\``),
    '```',
  );
  return { holder, place, brief: `${place}\n\n${fence}${document.languageId}\n${quote}\n${fence}` };
}

export async function sendSelection(folders: Folders): Promise<void> {
  const { holder, place, brief } = selectionBrief(folders);
  const engine = holder ?? (await folders.pick());
  const set = engine && (await recipient(folders, engine));
  if (!engine || !set) return;
  const words = await input({
    title: `Send ${place}`,
    prompt: 'What should the agent do with it?',
  });
  if (words === undefined) return;
  const text = words.trim() || 'Look at this.';
  await keepTextOnError(
    words,
    engine.controller.run({ type: 'message', action: 'create', text, brief, set }),
  );
}

/** Asks only where there is a choice. */
async function recipient(
  folders: Folders,
  engine: Engine,
): Promise<Record<string, string> | undefined> {
  const seats = runningSeats(folders).filter(
    ({ root, seat }) => root === engine.root && seat.launch.env === engine.environment.name,
  );
  if (seats.length < 2) return {};
  const items = [
    { label: 'Whichever agent is free', set: {} },
    ...seats.map(({ id, name, seat }) => ({
      label: name,
      description: seat.state,
      set: { to: id },
    })),
  ];
  return (await vscode.window.showQuickPick(items, { placeHolder: 'To whom?' }))?.set;
}
