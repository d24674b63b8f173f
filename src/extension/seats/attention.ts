import * as vscode from 'vscode';
import type { Notice } from '../../engine/agents/seat-view';
import type { Engine } from '../../engine/engine';
import { labelOf, listField, type RecordEvent } from '../../engine/record/resource';
import { oneLine } from '../../engine/system/text';
import type { Host } from '../host';
import { inert } from '../inert';
import { placed, type PlacedSeat, type SeatTarget } from './names';

/** A notification has room for this many answers as buttons. */
const MAX_BUTTONS = 4;

/** Notifications, for what needs the user while they look elsewhere. */
export function registerAttention(host: Host, hasFocus: (seat: SeatTarget) => boolean): void {
  host.folders.onEngine((engine) =>
    engine.seats.onNotice(({ seat, notice }) => {
      const target = placed(engine, seat);
      const shownThere = ['waiting', 'failed', 'finished'].includes(notice.kind);
      if (shownThere && vscode.window.state.focused && hasFocus(target)) return;
      void host.attempt(() => tellOfSeat(target, notice));
    }),
  );
  host.folders.onEvent(({ engine, event }) => {
    const theirs =
      event.seat !== null && !engine.seats.agentOf(event.seat) && isDriven(engine, event);
    if (event.actor === 'user' || theirs) return;
    void host.attempt(() => tellOfEvent(engine, event));
  });
}

function isDriven({ seats }: Engine, { seat }: RecordEvent): boolean {
  return seats.list().some(({ id, state }) => id === seat && state !== 'stopped');
}

async function tellOfSeat({ root, id, name }: PlacedSeat, { kind, text }: Notice): Promise<void> {
  const { showInformationMessage: inform, showWarningMessage: warn } = vscode.window;
  const chosen = await (kind === 'finished' ? inform : warn)(inert(`${name} ${text}`), 'Show');
  if (chosen) await vscode.commands.executeCommand('vis.showSeat', { root, id });
}

async function tellOfEvent(engine: Engine, event: RecordEvent): Promise<void> {
  const controller = engine.workspace.controller({ actor: 'user', seat: null }, event.env);
  const resource = controller.environment.resolve(event.ref);
  if (!resource) return;
  const { type, ref, title } = resource;
  const offer = async (text: string, ...buttons: string[]): Promise<string | undefined> => {
    const items = buttons.map((words) => ({ title: inert(oneLine(words, 40)), words }));
    return (await vscode.window.showInformationMessage(inert(oneLine(text, 500)), ...items))?.words;
  };
  const run = async (command: string): Promise<void> => {
    await engine.switchEnvironment(event.env);
    await vscode.commands.executeCommand(command, { root: engine.root, ref });
  };
  switch (`${type}.${event.action}`) {
    case 'question.created': {
      const options = listField(resource, 'options').slice(0, MAX_BUTTONS);
      const seen = controller.environment.version(resource);
      const text = await offer(title, ...options, 'Answer…');
      if (text === 'Answer…') await run('vis.complete');
      else if (text) await controller.run({ type, action: 'complete', n: ref, text, seen });
      return;
    }
    case 'plan.proposed':
      if (await offer(`${labelOf(resource)} is proposed: ${title}`, 'Review'))
        await run('vis.open');
      return;
    case 'plan.paused': {
      const chosen = await offer(
        `${labelOf(resource)} is at a checkpoint: ${title}`,
        'Continue',
        'Review',
      );
      if (chosen === 'Review') await run('vis.open');
      else if (chosen) await controller.run({ type, action: 'continue', n: ref });
      return;
    }
    default:
  }
}
