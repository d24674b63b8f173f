import { basename } from 'node:path';
import * as vscode from 'vscode';
import { openWorkOf } from '../../engine';
import type { Host } from '../host';
import { runningSeats, STATE_ICONS, type SeatTarget } from '../seats/names';
import { TreeData } from './tree-data';

/** A seat, with its facts as the rows below it. */
interface Row extends Partial<SeatTarget> {
  readonly item: vscode.TreeItem;
  readonly children?: Row[];
}

export function registerSeatsTree(host: Host): void {
  const treeDataProvider = new TreeData<Row>(host, (row) => (row ? row.children : rows));
  let rows: Row[] = [];
  host.own(vscode.window.createTreeView('vis.seats', { treeDataProvider }));
  host.folders.onAnything(() => {
    const now = seatRows(host);
    if (JSON.stringify(now) === JSON.stringify(rows)) return;
    rows = now;
    treeDataProvider.refresh();
  });
}

function seatRows({ folders }: Host): Row[] {
  return runningSeats(folders).map(({ root, id, engine, seat, name }) => {
    const { state, why, warning, decision, contextPercent, launch } = seat;
    const item = new vscode.TreeItem(name, vscode.TreeItemCollapsibleState.Expanded);
    item.id = `${root} ${id}`;
    item.description = [
      state,
      contextPercent !== null && `context ${contextPercent}%`,
      launch.env !== engine.environment.name && launch.env,
      folders.all.length > 1 && basename(root),
    ]
      .filter(Boolean)
      .join(' · ');
    const color = state === 'waiting' ? new vscode.ThemeColor('list.warningForeground') : undefined;
    item.iconPath = new vscode.ThemeIcon(STATE_ICONS[state], color);
    item.contextValue = 'seat here';
    item.command = { title: 'Show', command: 'vis.showSeat', arguments: [{ root, id }] };
    const work = openWorkOf(engine.workspace.environment(launch.env), id);
    const children = [
      ...work.map(({ title }) => fact('tools', title)),
      ...[warning, why].flatMap((text) => (text ? fact('warning', text) : [])),
      fact('compass', decision),
    ];
    return { root, id, item, children };
  });
}

function fact(icon: string, label: string): Row {
  return { item: { label, tooltip: label, iconPath: new vscode.ThemeIcon(icon) } };
}
