import { existsSync } from 'node:fs';
import * as vscode from 'vscode';
import type { Engine } from '../../engine/host/engine';
import { checkMove, moveTodos } from '../../engine/overview/moves';
import { Refusal } from '../../engine/system/errors';
import { isInside } from '../../engine/system/paths';
import { changeField, perform } from '../actions/perform';
import { applyTriage } from '../actions/triage';
import type { Host } from '../host';
import { applyChoice } from '../needs/apply-choice';
import { resourceAt, showFile, uriOf } from '../files';
import { keepTextOnError } from '../unsent-text';
import type { PageRequest } from './page-requests';
import { input } from '../dialogs';

/** Does what the page `view` asks of the record or the editor. */
export async function handleRequest(
  host: Host,
  engine: Engine,
  view: string,
  ask: Exclude<
    PageRequest,
    { ask: 'ready' | 'inspect' | 'in-view' | 'filter' | 'start-run' | 'trust-settings' }
  >,
): Promise<unknown> {
  const { root } = engine;
  const { drafts } = host;
  // These cannot be undone, and Undo must not reach past them.
  if (['request', 'field', 'perform', 'choose'].includes(ask.ask)) host.undo.forget(view);
  switch (ask.ask) {
    case 'choose':
      return applyChoice(host, engine, ask);
    case 'dismiss-run':
      return host.runs.dismiss(ask.run);
    case 'triage':
      return applyTriage(host, engine, ask.refs, ask.change, view);
    case 'request': {
      const { ask: _, ...request } = ask;
      return engine.controller.run(request);
    }
    case 'add-pending':
      return drafts.add(engine, ask.text, ask.place);
    case 'drop-pending':
      return drafts.remove([ask.id]);
    case 'field':
      return changeField(engine, ask.ref, ask.name);
    case 'perform':
      return perform(engine, ask.ref, ask.action, ask.seen);
    case 'move': {
      const { moves } = ask;
      const holds = moves.some(({ lane }) => lane === 'held');
      if (holds) await checkMove(engine.controller, moves);
      const why = holds ? await input({ title: 'What holds it?' }) : '';
      if (why === undefined) return undefined;
      const moving = moveTodos(engine.controller, moves, why.trim() || 'On hold');
      return host.undo.record(view, root, await keepTextOnError(why, moving));
    }
    case 'command': {
      const { ask: _, command, seat: id, ...given } = ask;
      return vscode.commands.executeCommand(`vis.${command}`, { root, id, view, ...given });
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
