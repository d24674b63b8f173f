import { resolve } from 'node:path';
import * as vscode from 'vscode';
import type { Turns } from '../../engine/built-in/sessions/turns';
import type { FileEdit } from '../../engine/built-in/tools/types';
import { oneLine } from '../../engine/system/text';
import type { Host } from '../host';

const SCHEME = 'vis-turn';

/** One side of one of a turn's edits. */
interface Side {
  readonly turn: number;
  readonly edit: number;
  readonly side: 'before' | 'after';
}

export function registerTurnTexts(host: Host, turns: Turns): void {
  host.own(
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
      provideTextDocumentContent({ query }) {
        const { turn, edit, side } = JSON.parse(query) as Side;
        const found = turns.edits(turn)[edit];
        return found ? textOf(found, side) : '';
      },
    }),
  );
}

/** Opens what a turn changed in VS Code's diff editor, as it was then. */
export async function showTurnDiff(turns: Turns, turn: number, cwd: string): Promise<void> {
  const changes = turns.edits(turn).map((each, edit) => {
    const file = vscode.Uri.file(resolve(cwd, each.path));
    const sides = (['before', 'after'] as const).map((side) => {
      const query = JSON.stringify({ turn, edit, side } satisfies Side);
      return each[side] === null ? undefined : file.with({ scheme: SCHEME, query });
    });
    return [file, ...sides];
  });
  const title = `Edits: ${oneLine(turns.byId(turn)?.request ?? '', 40)}`;
  await vscode.commands.executeCommand('vscode.changes', title, changes);
}

function textOf(edit: FileEdit, side: Side['side']): string {
  const content = edit[side] ?? '';
  if (edit.encoding === 'utf8') return content;
  return `(${Buffer.byteLength(content, 'base64')} bytes that are not UTF-8 text, ${side} the turn)`;
}
