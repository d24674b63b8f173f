import { basename } from 'node:path';
import * as vscode from 'vscode';
import type { Host } from '../host';
import { describeSeat, runningSeats, STATE_ICONS, type SeatTarget } from '../seats/names';
import { Tree } from './tree';

/** It is refreshed on a timer, as a tool's start and elapsed time emit no event. */
const CLOCK_MS = 3000;

interface Row extends SeatTarget {
  readonly item: vscode.TreeItem;
}

/** One line for each running agent. */
export function registerSeatsTree(host: Host): void {
  const tree = new Tree<Row>(host, 'vis.seats', (row) => (row ? [] : seatRows(host)));
  host.folders.onAnyChange(() => tree.refresh());
  const clock = setInterval(() => tree.view.visible && tree.refresh(), CLOCK_MS);
  host.own({ dispose: () => clearInterval(clock) });
}

function seatRows({ folders }: Host): Row[] {
  return runningSeats(folders).map((each) => {
    const { root, id, engine, seat, name } = each;
    const { brief, more } = describeSeat(each);
    const where = [
      seat.launch.env !== engine.environment.name && seat.launch.env,
      folders.all.length > 1 && basename(root),
    ];
    const color = seat.halt ? new vscode.ThemeColor('list.warningForeground') : undefined;
    const item = {
      id: `${root} ${id}`,
      label: name,
      description: [brief, ...where, more[0]].filter(Boolean).join(' · '),
      tooltip: [`${name}: ${brief}`, ...more].join('\n'),
      iconPath: new vscode.ThemeIcon(STATE_ICONS[seat.state], color),
      contextValue: 'seat here',
      command: { title: 'Show', command: 'vis.showSeat', arguments: [{ root, id }] },
    };
    return { root, id, item };
  });
}
