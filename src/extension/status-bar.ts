import * as vscode from 'vscode';
import { costText, inEditorWords, titled } from '../engine/overview/labels';
import { setContext, type Host } from './host';
import { runsUnderWay, type FolderRun } from './runs/pick-run';
import {
  describeSeat,
  folderSeat,
  runningSeats,
  STATE_ICONS,
  type FolderSeat,
} from './seats/names';

const PRIORITY = 20;
/** More of the user's own seats than this share one item. A run's seats are counted in the run's item. */
const MAX_SEAT_ITEMS = 2;

type StatusContent = Pick<vscode.StatusBarItem, 'text' | 'tooltip' | 'command'>;

/** The runs, the seats and auto. */
export function registerStatusBar(host: Host): void {
  const { folders } = host;
  const run = statusItem(host, 'run', 'Vis: Run', 1);
  const seatItems = [
    statusItem(host, 'seat', 'Vis: Agent', 0),
    statusItem(host, 'seat2', 'Vis: Agent 2', -0.5),
  ];
  const auto = statusItem(host, 'auto', 'Vis: Auto', -1);
  let last: FolderSeat | undefined;

  folders.onAnyChange(() => {
    const [all, runs] = [runningSeats(folders), runsUnderWay(folders)];
    const seats = all.filter(({ seat }) => seat.todo === null);
    last = seats.at(-1) ?? (last && reloadSeat(last));
    const contents =
      seats.length > MAX_SEAT_ITEMS ? [sharedContent(seats)] : seats.map(seatContent);
    if (contents.length === 0 && folders.all.length > 0) contents.push(noSeatContent(last));
    for (const [at, each] of seatItems.entries()) showItem(each, contents[at] ?? false);
    showItem(
      run,
      runs.length > 0 &&
        runContent(
          runs,
          all.filter(({ seat }) => seat.todo !== null),
        ),
    );

    const on = folders.all.some((engine) => engine.auto);
    setContext('vis.auto', on);
    setContext('vis.running', runs.length > 0);
    showItem(
      auto,
      (on || seats.length > 0) && {
        text: on ? '$(play-circle) Auto: on' : 'Auto: off',
        tooltip: 'With auto on, an idle agent is handed the next ready to-do. Click to switch.',
        command: on ? 'vis.autoOff' : 'vis.autoOn',
      },
    );
  });
}

/** The higher its `rank`, the further left it stands among Vis's items. */
export function statusItem(
  host: Host,
  id: string,
  name: string,
  rank: number,
): vscode.StatusBarItem {
  const made = vscode.window.createStatusBarItem(
    id,
    vscode.StatusBarAlignment.Left,
    PRIORITY + rank,
  );
  return Object.assign(host.own(made), { name });
}

/** VS Code drops an item's command when it is set again, and a click in that instant finds none. */
export function showItem(item: vscode.StatusBarItem, content: StatusContent | false): void {
  if (!content) return item.hide();
  const { command, ...rest } = content;
  if (JSON.stringify(command) !== JSON.stringify(item.command)) item.command = command;
  Object.assign(item, rest).show();
}

function seatContent(each: FolderSeat): StatusContent {
  const { root, id, name, seat } = each;
  const { brief, more } = describeSeat(each);
  const note = seat.held
    ? ' $(mail) held'
    : seat.halt?.kind === 'paused'
      ? ' $(debug-pause) paused'
      : '';
  return {
    text: `$(${STATE_ICONS[seat.state]}) ${name}: ${seat.state}${note}`,
    tooltip: [`${name}: ${brief}`, ...more].join('\n'),
    command: { title: 'Show', command: 'vis.showSeat', arguments: [{ root, id }] },
  };
}

function workingSuffix(seats: FolderSeat[]): string {
  const { length } = seats.filter(({ seat }) => seat.state === 'working');
  return length > 0 ? ` · ${length} working` : '';
}

function tooltipLines(seats: FolderSeat[]): string[] {
  return seats.map((each) => `${each.name}: ${describeSeat(each).brief}`);
}

function sharedContent(seats: FolderSeat[]): StatusContent {
  const text = `$(hubot) ${seats.length} agents${workingSuffix(seats)}`;
  return { text, tooltip: tooltipLines(seats).join('\n'), command: 'vis.showSeat' };
}

function runContent(folderRuns: FolderRun[], seats: FolderSeat[]): StatusContent {
  const runs = folderRuns.map(({ run }) => run);
  const sum = (key: 'done' | 'total'): number => runs.reduce((all, run) => all + run[key], 0);
  const name = runs.length === 1 && runs[0] ? titled(runs[0].label) : `${runs.length} runs`;
  const lines = runs.map((run) =>
    [run.title, run.why && inEditorWords(run.why), costText(run)].filter(Boolean).join(' · '),
  );
  return {
    text: `$(run-all) ${name}: ${sum('done')}/${sum('total')}${workingSuffix(seats)}`,
    tooltip: [...lines, ...tooltipLines(seats)].join('\n'),
    command: 'vis.showRun',
  };
}

function noSeatContent(last: FolderSeat | undefined): StatusContent {
  return {
    text: last ? `$(${STATE_ICONS.stopped}) ${last.name}: stopped` : '$(eye) Vis',
    tooltip: [last?.seat.why, 'Start an agent'].filter(Boolean).join('\n'),
    command: 'vis.start',
  };
}

function reloadSeat({ engine, id }: FolderSeat): FolderSeat | undefined {
  const seat = engine.seats().find((each) => each.id === id);
  return seat && folderSeat(engine, seat);
}
