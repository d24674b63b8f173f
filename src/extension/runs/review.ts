import { join } from 'node:path';
import * as vscode from 'vscode';
import { findJob, type JobVerdict, oneLine, type Proposal, Refusal } from '../../engine';
import type { Target } from '../folders';
import { type Host, setContext } from '../host';
import { allRuns, inReview, oneOf } from './placed-runs';

const SCHEME = 'vis-landing';

interface Review extends Proposal {
  judge(verdict: JobVerdict): Promise<void>;
}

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
        const bytes = await folders.at(root).forks.read(content);
        return bytes.includes(0)
          ? `Binary, ${bytes.length} bytes (${content.slice(0, 7)})`
          : bytes.toString();
      },
    }),
  );

  host.command('vis.reviewLanding', async (given?: Target) => {
    const jobs = inReview(allRuns(folders)).filter(
      ({ engine, job }) => !given || (engine.root === given.root && job.todo === given.ref),
    );
    const chosen = await oneOf(jobs, ({ job }) => job, 'No work waits for your review.');
    if (!chosen) return;
    const { engine, run, job } = chosen;
    const progress = findJob(engine.workspace.state, run.env, job.todo)?.job.progress;
    if (progress?.is !== 'proposed') throw new Refusal('That work is not up for review.');
    const review: Review = {
      ...progress.proposal,
      judge: (verdict) => engine.ask('judge', run.env, job.todo, verdict),
    };
    const title = `Land ${job.label}: ${oneLine(job.title, 60)}`;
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
    decide(async (review) => {
      await review.judge({ is: 'accept', work: review.work });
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
      if (words?.trim()) await review.judge({ is: 'send-back', words });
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
