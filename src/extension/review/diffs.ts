import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import * as vscode from 'vscode';
import {
  type Engine,
  gitLines,
  isInside,
  nameOf,
  titled,
  listField,
  Refusal,
  reviewedOutline,
  textField,
} from '../../engine';
import { resourceOf, type CommandArgument } from '../actions/targets';
import { pathOf, resourceAt, uriOf } from '../files';
import type { Host } from '../host';
import { outlineAt, outlineUri } from '../outline/document';
import { keepSnapshot, readSnapshot } from './snapshots';

const SCHEME = 'vis-earlier';

/** Which earlier text of a file a document shows: at a commit, or at the user's last review. */
interface Earlier {
  readonly root: string;
  readonly file: string;
  readonly commit?: string;
  /** The plan whose outline it is, in place of the file. */
  readonly plan?: string;
  /** Keeps VS Code from showing a text that it has cached. */
  readonly asked: number;
}

/** "Changes Since My Review" and the changes of a piece of work, in VS Code's diff editors. */
export function registerDiffs(host: Host): void {
  const { folders } = host;
  folders.onEvent(({ engine, event }) => void host.attempt(() => keepSnapshot(engine, event)));
  host.own(
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
      async provideTextDocumentContent({ query }) {
        const { root, file, commit, plan } = JSON.parse(query) as Earlier;
        await folders.ready;
        if (plan !== undefined)
          return reviewedOutline(folders.at(root).environment, { ref: plan }) ?? '';
        if (commit === undefined) return reviewedText(folders.at(root), file) ?? '';
        if (!/^[\da-f]{40,64}$/.test(commit)) return '';
        return (await gitLines(root, ['cat-file', 'blob', `${commit}:./${file}`])).join('');
      },
    }),
  );

  host.command('vis.changesSinceReview', async (given: CommandArgument) => {
    const uri =
      given instanceof vscode.Uri || !given
        ? (given ?? vscode.window.activeTextEditor?.document.uri)
        : undefined;
    const holder = uri && folders.holding(uri);
    const outline = uri && outlineAt(folders, uri);
    const named = outline ? { root: outline.engine.root, ref: outline.plan.ref } : given;
    const chosen = holder ? undefined : await resourceOf(folders, named, 'Changes Since My Review');
    const engine = holder ?? chosen?.engine;
    const file =
      holder && uri ? pathOf(holder, uri) : chosen?.engine.environment.read(chosen.ref).path;
    if (!engine || !file) return;
    const plan = resourceAt(engine, uriOf(engine, file));
    if (plan?.type === 'plan' && reviewedOutline(engine.environment, plan) !== undefined) {
      const sides = [earlier(engine, file, undefined, plan.ref), outlineUri(engine, plan)];
      return void (await vscode.commands.executeCommand(
        'vscode.diff',
        ...sides,
        `Outline of ${nameOf(plan)} (since your review)`,
      ));
    }
    if (reviewedText(engine, file) === undefined) {
      throw new Refusal(`You have not yet commented on, approved or sent back ${basename(file)}.`);
    }
    const title = `${basename(file)} (since your review)`;
    await vscode.commands.executeCommand(
      'vscode.diff',
      earlier(engine, file),
      uriOf(engine, file),
      title,
    );
  });

  host.command('vis.showChanges', async (given: CommandArgument) => {
    const chosen = await resourceOf(folders, given, 'Show Changes');
    if (!chosen) return;
    const { engine } = chosen;
    const work = engine.environment.read(chosen.ref);
    const files = listField(work, 'files').filter((file) =>
      isInside(engine.root, uriOf(engine, file).fsPath),
    );
    if (files.length === 0 || !vscode.workspace.isTrusted)
      throw new Refusal(`${nameOf(work)} has no changes to show.`);
    const changes = files.map((file) => {
      const uri = uriOf(engine, file);
      return [
        uri,
        earlier(engine, file, textField(work, 'base') ?? ''),
        existsSync(uri.fsPath) ? uri : undefined,
      ];
    });
    await vscode.commands.executeCommand(
      'vscode.changes',
      `${titled(nameOf(work))}: ${work.title}`,
      changes,
    );
  });
}

function earlier(engine: Engine, file: string, commit?: string, plan?: string): vscode.Uri {
  const query: Earlier = { root: engine.root, file, commit, plan, asked: Date.now() };
  return uriOf(engine, file).with({ scheme: SCHEME, query: JSON.stringify(query) });
}

/** An approval that was given through the command, with no window open, left only the body. */
function reviewedText(engine: Engine, file: string): string | undefined {
  const snapshot = readSnapshot(engine, file);
  const resource = snapshot === undefined && resourceAt(engine, uriOf(engine, file));
  return resource ? engine.environment.approvals.approvedBody(resource) : snapshot;
}
