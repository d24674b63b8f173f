import { existsSync } from 'node:fs';
import * as vscode from 'vscode';
import { checkMove, type Engine, isInside, moveTodo, Refusal } from '../../engine';
import { input, perform } from '../actions/perform';
import type { Drafts } from '../comments/drafts';
import { resourceAt, showFile, uriOf } from '../files';
import { keeping } from '../typed';
import type { Ask } from './asks';

/** Does what a page asks of the record or the editor. */
export async function answer(
  engine: Engine,
  drafts: Drafts,
  ask: Exclude<Ask, { ask: 'ready' | 'inspect' }>,
): Promise<unknown> {
  const { root } = engine;
  switch (ask.ask) {
    case 'request': {
      const { ask: _, ...request } = ask;
      return engine.controller.run(request);
    }
    case 'add-pending':
      return drafts.add(engine, ask.text, ask.place);
    case 'drop-pending':
      return drafts.remove([ask.id]);
    case 'perform':
      return perform(engine, ask.ref, ask.action, ask.seen);
    case 'move': {
      if (ask.lane !== 'held') return moveTodo(engine.controller, ask, '');
      await checkMove(engine.controller, ask);
      const why = await input({ title: 'What holds it?' });
      if (why === undefined) return undefined;
      return keeping(why, moveTodo(engine.controller, ask, why.trim() || 'On hold'));
    }
    case 'command': {
      const { command, ref, type, seat: id, seen } = ask;
      return vscode.commands.executeCommand(`vis.${command}`, { root, ref, type, id, seen });
    }
    case 'file': {
      const uri = uriOf(engine, ask.path);
      if (!isInside(root, uri.fsPath) || !existsSync(uri.fsPath)) {
        throw new Refusal(`There is no file ${ask.path} in the workspace.`);
      }
      const ref = ask.line === undefined && resourceAt(engine, uri)?.ref;
      return ref
        ? vscode.commands.executeCommand('vis.open', { root, ref })
        : showFile(uri, ask.line);
    }
  }
}
