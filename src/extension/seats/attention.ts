import * as vscode from 'vscode';
import { type Engine, type Need, type Notice, oneLine } from '../../engine';
import type { Host } from '../host';
import { inert } from '../inert';
import { placed, type PlacedSeat, type SeatTarget } from './names';

/** A notification has room for this many answers as buttons. */
const MAX_BUTTONS = 4;

/** Notifications, for what needs the user while they look elsewhere. */
export function registerAttention(host: Host, hasFocus: (seat: SeatTarget) => boolean): void {
  host.folders.onEngine((engine) =>
    engine.onNotice(({ seat, notice }) => {
      const target = placed(engine, seat);
      if (notice.kind === 'finished' && vscode.window.state.focused && hasFocus(target)) return;
      void host.attempt(() => tellOfSeat(target, notice));
    }),
  );
  // By folder. What waited before the window opened is in the Inbox, and is no news.
  const known = new Map<string, Set<string>>();
  host.folders.onAnything(() => {
    for (const engine of host.folders.all) {
      const [needs, before] = [engine.needsYou(), known.get(engine.root)];
      known.set(engine.root, new Set(needs.map(keyOf)));
      for (const need of needs.filter((each) => before && !before.has(keyOf(each)))) {
        const seat = need.seat !== null && { root: engine.root, id: need.seat };
        const ofSeat = ['permission', 'dialog', 'parked'].includes(need.kind);
        const seen = ofSeat && seat && vscode.window.state.focused && hasFocus(seat);
        if (seen || (ofSeat && !engine.environment.sibling(need.env).isOn('attention'))) continue;
        void host.attempt(() => tellOfNeed(engine, need));
      }
    }
  });
}

function keyOf({ env, id }: Need): string {
  return `${env} ${id}`;
}

async function tellOfSeat({ root, id, name }: PlacedSeat, { kind, text }: Notice): Promise<void> {
  const { showInformationMessage: inform, showWarningMessage: warn } = vscode.window;
  const chosen = await (kind === 'finished' ? inform : warn)(inert(`${name} ${text}`), 'Show');
  if (chosen) await vscode.commands.executeCommand('vis.showSeat', { root, id });
}

async function tellOfNeed(engine: Engine, need: Need): Promise<void> {
  const { kind, text, ref, seat, env, options } = need;
  const { root } = engine;
  const controller = engine.workspace.controller({ actor: 'user', seat: null }, env);
  const offer = async (...buttons: string[]): Promise<string | undefined> => {
    const items = buttons.map((words) => ({ title: inert(oneLine(words, 40)), words }));
    return (await vscode.window.showInformationMessage(inert(oneLine(text, 500)), ...items))?.words;
  };
  const run = async (command: string): Promise<void> => {
    await engine.switchEnvironment(env);
    await vscode.commands.executeCommand(command, { root, ref, id: seat });
  };
  if (kind === 'question' && ref !== null) {
    const seen = controller.environment.version(controller.environment.read(ref));
    const answer = await offer(...options.slice(0, MAX_BUTTONS), 'Answer…');
    if (answer === 'Answer…') await run('vis.complete');
    else if (answer)
      await controller.run({ type: 'question', action: 'complete', n: ref, text: answer, seen });
  } else if (kind === 'plan' || kind === 'review') {
    if (await offer('Review')) await run(kind === 'plan' ? 'vis.open' : 'vis.reviewLanding');
  } else if (await offer('Show')) await run(seat === null ? 'vis.showRun' : 'vis.showSeat');
}
