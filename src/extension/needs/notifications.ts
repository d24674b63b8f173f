import * as vscode from 'vscode';
import type { Engine } from '../../engine/host/engine';
import { seatName } from '../../engine/overview/labels';
import type { NeedAction } from '../../engine/overview/need-actions';
import type { NeedCard } from '../../engine/overview/need-cards';
import { oneLine } from '../../engine/system/text';
import { input } from '../dialogs';
import type { Host } from '../host';
import type { SeatTarget } from '../seats/names';
import type { ToastAction } from '../toasts';
import { keepTextOnError } from '../unsent-text';
import type { FolderNeed } from './needs';
import { applyChoice } from './apply-choice';

const MAX_TOASTS = 3;
const MAX_OFFERS = 5;
const MAX_COMMAND = 160;

/** What the user has before them, and so needs no notification. */
export interface InView {
  seat(target: SeatTarget): boolean;
  inbox(root: string): boolean;
}

/** A notification for each new item of the list, which goes when the item does. */
export function registerNotifications(host: Host, inView: InView): void {
  const { folders, needs, toasts } = host;
  const watched = (root: string, id: string | null): boolean =>
    vscode.window.state.focused && id !== null && inView.seat({ root, id });

  folders.onEngine((engine) =>
    engine.onNotice(({ seat: { id }, notice }) => {
      const { root } = engine;
      // Without auto, an agent that has run out of work has simply replied.
      if (notice.kind === 'finished' && (!engine.auto || watched(root, id))) return;
      const take = (): unknown => vscode.commands.executeCommand('vis.showSeat', { root, id });
      toasts.show(`${seatName(id)} ${notice.text}.`, [{ label: 'Show', take }]);
    }),
  );

  const keyOf = ({ engine, card }: FolderNeed): string => `${engine.root} ${card.key}`;
  const shown = new Map<string, () => void>();
  // What waited before its folder opened is in the Inbox, and is no news.
  let known = { engines: new Set<Engine>(), keys: new Set<string>() };
  needs.onChange(() => {
    const before = known;
    known = { engines: new Set(folders.all), keys: new Set(needs.all.map(keyOf)) };
    for (const [key, close] of shown) {
      if (known.keys.has(key)) continue;
      close();
      shown.delete(key);
    }
    const news = needs.all.filter((need) => {
      const { engine, card } = need;
      if (!before.engines.has(engine) || before.keys.has(keyOf(need))) return false;
      if (vscode.window.state.focused && inView.inbox(engine.root)) return false;
      if (!['permission', 'dialog', 'parked'].includes(card.kind)) return true;
      return (
        !watched(engine.root, card.seat) && engine.environment.sibling(card.env).isOn('attention')
      );
    });
    for (const need of news.slice(0, MAX_TOASTS)) {
      shown.set(keyOf(need), toasts.show(textOf(need.card), offersOf(host, need)));
    }
  });
}

/** The command, if a notification can show it letter for letter. */
function shortCommand({ detail }: NeedCard): string | undefined {
  const fits = detail?.as === 'code' && oneLine(detail.text, MAX_COMMAND) === detail.text;
  return fits && !/[[\]]/.test(detail.text) ? detail.text : undefined;
}

function textOf(card: NeedCard): string {
  const from = [card.who, card.about && oneLine(card.about, 60)].filter(Boolean).join(' · ');
  const what = [oneLine(card.title, 300), shortCommand(card)].filter(Boolean).join(': ');
  return from ? `${from} — ${what}` : what;
}

/** Nothing is allowed or approved from a notification that does not show all of it. */
function offersOf(host: Host, { engine, card }: FolderNeed): ToastAction[] {
  const { root } = engine;
  const { key, seen, ref } = card;
  const command = (label: string, name: string, ...given: object[]): ToastAction => ({
    label,
    take: () => vscode.commands.executeCommand(name, ...given),
  });
  const inbox = command('Open Inbox', 'vis.showInbox', { root });
  if (card.kind === 'permission' && card.detail && !shortCommand(card)) return [inbox];
  if (card.choices.length > MAX_OFFERS) return [inbox];
  const offer = ({ label, asks }: NeedAction, choice: number): ToastAction => ({
    label: oneLine(label, 80),
    async take() {
      const words = asks && (await input({ title: oneLine(card.title, 100), prompt: asks }));
      if (asks && words === undefined) return;
      await keepTextOnError(words, applyChoice(host, engine, { key, seen, choice, words }));
    },
  });
  if (card.kind !== 'plan') return card.choices.map(offer);
  const goOn = card.choices.flatMap((each, at) =>
    each.does === 'continue' ? offer(each, at) : [],
  );
  const take = async (): Promise<void> => {
    await engine.switchEnvironment(card.env);
    await vscode.commands.executeCommand('vis.open', { root, ref });
  };
  return [...goOn, { label: 'Review', take }];
}
