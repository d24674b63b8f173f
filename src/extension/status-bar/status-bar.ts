import * as vscode from 'vscode';
import { setContext, type Host } from '../host';
import { placed, runningSeats, STATE_ICONS, type PlacedSeat } from '../seats/names';

const PRIORITY = 20;

/** One item for each seat, one to start an agent where there is none, and one for auto. */
export function registerStatusBar(host: Host): void {
  const { folders } = host;
  const item = (id: string, name: string, priority: number): vscode.StatusBarItem => {
    const made = vscode.window.createStatusBarItem(id, vscode.StatusBarAlignment.Left, priority);
    return Object.assign(host.own(made), { name });
  };
  const seatItems = [item('seat', 'Vis: Agent', PRIORITY)];
  const auto = item('auto', 'Vis: Auto', PRIORITY - 1);
  let last: PlacedSeat | undefined;

  function refresh(): void {
    const seats = runningSeats(folders);
    last = seats.at(-1) ?? (last && stopped(last));
    while (seatItems.length < seats.length) {
      const count = seatItems.length + 1;
      seatItems.push(item(`seat${count}`, `Vis: Agent ${count}`, PRIORITY - count / 100));
    }
    for (const [at, each] of seatItems.entries()) {
      const seat = seats[at];
      if (seat) dress(each, lookOf(seat));
      else if (at === 0 && folders.all.length > 0) dress(each, vacantLook(last));
      else each.hide();
    }

    const on = folders.all.some((engine) => engine.auto);
    setContext('vis.auto', on);
    auto.text = on ? '$(play-circle) Auto: on' : 'Auto: off';
    auto.tooltip = 'With auto on, an idle agent is handed the next ready to-do. Click to switch.';
    auto.command = on ? 'vis.autoOff' : 'vis.autoOn';
    if (on || seats.length > 0) auto.show();
    else auto.hide();
  }
  folders.onAnything(refresh);
}

type Look = Pick<vscode.StatusBarItem, 'text' | 'tooltip' | 'command' | 'backgroundColor'>;

/** VS Code drops an item's command when it is set again, and a click in that instant finds none. */
function dress(item: vscode.StatusBarItem, { command, ...look }: Look): void {
  if (JSON.stringify(command) !== JSON.stringify(item.command)) item.command = command;
  Object.assign(item, look).show();
}

function lookOf({ root, id, name, seat }: PlacedSeat): Look {
  const { state, halt, held, warning, why, decision, contextPercent } = seat;
  const loud = state === 'failed' ? 'error' : state === 'waiting' || warning ? 'warning' : null;
  const context = contextPercent === null ? null : `context ${contextPercent}% full`;
  const note = held
    ? ' $(mail) held'
    : halt?.kind === 'paused'
      ? ' $(debug-pause) paused'
      : '';
  return {
    text: `$(${STATE_ICONS[state]}) ${name}: ${state}${note}`,
    tooltip: [id, why, warning, decision, context].filter(Boolean).join('\n'),
    command: { title: 'Show', command: 'vis.showSeat', arguments: [{ root, id }] },
    backgroundColor: loud ? new vscode.ThemeColor(`statusBarItem.${loud}Background`) : undefined,
  };
}

function vacantLook(last: PlacedSeat | undefined): Look {
  return {
    text: last ? `$(${STATE_ICONS.stopped}) ${last.name}: stopped` : '$(eye) Vis',
    tooltip: [last?.seat.why, 'Start an agent'].filter(Boolean).join('\n'),
    command: 'vis.start',
    backgroundColor: undefined,
  };
}

function stopped({ engine, id }: PlacedSeat): PlacedSeat | undefined {
  const seat = engine.seats().find((each) => each.id === id);
  return seat && placed(engine, seat);
}
