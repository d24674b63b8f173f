import { join } from 'node:path';
import * as vscode from 'vscode';
import type { Review } from '../../engine/runs/runs';
import { Refusal } from '../../engine/system/errors';
import { oneLine } from '../../engine/system/text';
import type { Target } from '../folders';
import { type Host, setContext } from '../host';
import { allRuns, inReview, oneOf } from './placed-runs';

const SCHEME = 'vis-landing';

/** What a document of the scheme shows: one side of a `FileChange`. */
interface Side {
  readonly root: string;
  readonly content: string;
}

/** Shows what a to-do would change in VS Code's own diff editor, with Land and Send Back on top. */
export function registerLandingReview(host: Host): void {
  const { folders } = host;
  const { tabGroups } = vscode.window;
  /** By the title of their tab, to which VS Code adds a count of files. */
  const shown = new Map<string, Review>();
  const titleOf = (tab?: vscode.Tab): string | undefined =>
    [...shown.keys()].find((title) => tab?.label.startsWith(title));
  const follow = (): void =>
    setContext('vis.landingShown', !!titleOf(tabGroups.activeTabGroup.activeTab));
  host.own(tabGroups.onDidChangeTabs(follow));
  host.own(tabGroups.onDidChangeTabGroups(follow));
  const close = (title: string): Thenable<boolean> =>
    tabGroups.close(
      tabGroups.all.flatMap(({ tabs }) => tabs.filter(({ label }) => label.startsWith(title))),
    );

  host.own(
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
      async provideTextDocumentContent({ query }) {
        const { root, content } = JSON.parse(query) as Side;
        await folders.ready;
        const bytes = await folders.at(root).runs.read(content);
        return bytes.includes(0)
          ? `Binary, ${bytes.length} bytes (${content.slice(0, 7)})`
          : bytes.toString();
      },
    }),
  );

  host.command('vis.reviewLanding', async (given?: Target) => {
    const lanes = inReview(allRuns(folders)).filter(
      ({ engine, lane }) => !given || (engine.root === given.root && lane.todo === given.ref),
    );
    const chosen = await oneOf(lanes, ({ lane }) => lane, 'No work waits for your review.');
    if (!chosen) return;
    const { engine, run, lane } = chosen;
    const review = engine.runs.review(run.id, lane.todo);
    const title = `Land ${lane.label}: ${oneLine(lane.title, 60)}`;
    await close(title);
    shown.set(title, review);
    await vscode.commands.executeCommand('vscode.changes', title, diffsOf(engine.root, review));
    follow();
  });

  /** Acts on the diff that the user is looking at, and on no other. */
  const decide = async (act: (review: Review) => boolean | Promise<boolean>): Promise<void> => {
    const title = titleOf(tabGroups.activeTabGroup.activeTab) ?? '';
    const review = shown.get(title);
    if (!review) throw new Refusal('Open the diff first, with "Vis: Review Work to Land".');
    if (!(await act(review))) return;
    shown.delete(title);
    await close(title);
  };

  host.command('vis.land', () =>
    decide((review) => {
      review.approve();
      return true;
    }),
  );

  host.command('vis.sendBack', () =>
    decide(async (review) => {
      const words = await vscode.window.showInputBox({
        title: 'Send Back',
        prompt: 'What should its agent change?',
        ignoreFocusOut: true,
      });
      if (words?.trim()) review.sendBack(words);
      return Boolean(words?.trim());
    }),
  );
}

function diffsOf(root: string, { changes }: Review): (vscode.Uri | undefined)[][] {
  return changes.map(({ path, before, after }) => {
    const file = vscode.Uri.file(join(root, path));
    const side = (content: string | null): vscode.Uri | undefined =>
      content === null
        ? undefined
        : file.with({ scheme: SCHEME, query: JSON.stringify({ root, content } satisfies Side) });
    return [file, side(before), side(after)];
  });
}
