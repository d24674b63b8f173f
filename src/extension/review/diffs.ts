import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import * as vscode from 'vscode';
import type { Engine } from '../../engine/host/engine';
import { fullTitle, nameOf } from '../../engine/overview/labels';
import { listField, textField } from '../../engine/record/resource';
import { Refusal } from '../../engine/system/errors';
import { gitLines } from '../../engine/system/git';
import { isInside } from '../../engine/system/paths';
import { reviewedOutline } from '../../engine/workflow/outline/of-plan';
import { type CommandArgument, onResource, resourceOf, targetOf } from '../actions/targets';
import { pathOf, resourceAt, uriOf } from '../files';
import { showEnvironment } from '../folders';
import type { Host } from '../host';
import { outlineUri } from '../outline/document';
import { sourceOf } from '../runs/documents';
import { jobOf } from '../runs/header';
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
    const shown = given ?? vscode.window.activeTextEditor?.document.uri;
    const holder = shown instanceof vscode.Uri && folders.containing(shown);
    if (holder) return showSinceReview(holder, pathOf(holder, shown));
    const diff = shown instanceof vscode.Uri ? sourceOf(shown) : undefined;
    const target = diff && 'ref' in diff ? diff : await targetOf(folders, shown);
    const chosen = await resourceOf(folders, target, 'Changes Since My Review');
    if (!chosen) return;
    const { engine, ref } = chosen;
    const { env = engine.environment.name, attempt } = target;
    await showEnvironment(engine, env);
    const { root, environment } = engine;
    const isSentBack = jobOf(engine, { env, ref, attempt })?.job.attempts.at(-1)?.sentBack;
    await (isSentBack
      ? vscode.commands.executeCommand('vis.showDiff', { root, ref, attempt, since: true })
      : showSinceReview(engine, environment.read(ref).path));
  });

  onResource(host, 'vis.showChanges', 'Show Changes', async (engine, ref) => {
    const work = engine.environment.read(ref);
    const files = listField(work, 'files').filter((file) =>
      isInside(engine.root, uriOf(engine, file).fsPath),
    );
    if (files.length === 0 || !vscode.workspace.isTrusted)
      throw new Refusal(`${nameOf(work)} has no changes to show.`);
    const base = textField(work, 'base') ?? '';
    const changes = files.map((file) => {
      const uri = uriOf(engine, file);
      return [uri, earlier(engine, file, base), existsSync(uri.fsPath) ? uri : undefined];
    });
    await vscode.commands.executeCommand('vscode.changes', fullTitle(work), changes);
  });
}

function showSinceReview(engine: Engine, file: string): Thenable<void> {
  const diff = (before: vscode.Uri, now: vscode.Uri, name: string): Thenable<void> =>
    vscode.commands.executeCommand('vscode.diff', before, now, `${name} (since your review)`);
  const resource = resourceAt(engine, uriOf(engine, file));
  if (resource?.type === 'plan' && reviewedOutline(engine.environment, resource) !== undefined) {
    const before = earlier(engine, file, undefined, resource.ref);
    return diff(before, outlineUri(engine, resource), `Outline of ${nameOf(resource)}`);
  }
  if (reviewedText(engine, file) === undefined) {
    const name = resource ? nameOf(resource) : basename(file);
    throw new Refusal(`You have not yet commented on, approved or sent back ${name}.`);
  }
  return diff(earlier(engine, file), uriOf(engine, file), basename(file));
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
