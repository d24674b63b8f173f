import { basename } from 'node:path';
import * as vscode from 'vscode';
import type { Host } from '../host';
import { describeSeat, runningSeats, STATE_ICONS, type SeatTarget } from '../seats/names';
import { TreeData } from './tree-data';

/** No event tells of a tool that starts, or of time that passes. */
const CLOCK_MS = 3000;

interface Row extends SeatTarget {
  readonly item: vscode.TreeItem;
}

/** One line for each running agent. */
export function registerSeatsTree(host: Host): void {
  let rows: Row[] = [];
  const treeDataProvider = new TreeData<Row>(host, (row) => (row ? [] : rows));
  const view = host.own(vscode.window.createTreeView('vis.seats', { treeDataProvider }));
  const refresh = (): void => {
    const now = seatRows(host);
    if (JSON.stringify(now) === JSON.stringify(rows)) return;
    rows = now;
    treeDataProvider.refresh();
  };
  host.folders.onAnything(refresh);
  const clock = setInterval(() => view.visible && refresh(), CLOCK_MS);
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
