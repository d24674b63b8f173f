import { join } from 'node:path';
import * as vscode from 'vscode';
import { reviewText } from '../../engine/overview/line-comments';
import { openAttemptOf } from '../../engine/runs/view';
import { Refusal } from '../../engine/system/errors';
import { readText } from '../../engine/system/files';
import { Scheduler } from '../../engine/system/scheduler';
import { counted } from '../../engine/system/text';
import { oncePerText } from '../comments/once';
import { linesOf, quoteOf, wholeLines } from '../comments/quote';
import { input, warnModal } from '../dialogs';
import { controllerIn } from '../folders';
import { type Host, setContext } from '../host';
import { DOUBLE_CLICK_MS } from '../toasts';
import { keepTextOnError } from '../unsent-text';
import type { DiffTabs } from './diff-tabs';
import { registerDiffThreads } from './diff-threads';
import { type DiffOf, sourceOf } from './documents';
import { isUpForReview, jobOf } from './header';
import { LineComments, type PendingLineComment } from './line-comments';

/** What the user can do in a job's diff: comment on its lines, land it, or send it back. */
export function registerJobReview(host: Host, tabs: DiffTabs): void {
  const { folders, needs } = host;
  const comments = new LineComments(host.context.workspaceState, (of) => {
    const engine = folders.all.find(({ root }) => root === of.root);
    if (!engine) return undefined;
    const found = jobOf(engine, of);
    const attempt = found?.run.ended === null && openAttemptOf(found.job);
    return attempt ? `${found.run.id} ${attempt.fork}` : null;
  });
  registerDiffThreads(host, comments);

  const scheduler = new Scheduler(() => {
    const of = tabs.active;
    const engine = folders.all.find(({ root }) => root === of?.root);
    const isAnyWaiting = needs.all.some(({ card }) => card.kind === 'review');
    setContext('vis.landingShown', !!of && !!engine && isUpForReview(engine, of));
    setContext('vis.landings', isAnyWaiting);
  }, host.log);
  for (const on of [folders.onAnyChange, needs.onChange, tabs.changes.on])
    on(() => scheduler.soon());

  async function addComment({ thread, text }: vscode.CommentReply): Promise<void> {
    const source = sourceOf(thread.uri);
    if (source?.is !== 'after' || !thread.range) return;
    const { root, env, ref, file } = source;
    const document = await vscode.workspace.openTextDocument(thread.uri);
    const whole = wholeLines(document, thread.range);
    const place = { file, lines: linesOf(whole), ...quoteOf(document, whole) };
    if (source.work === null || !(await comments.add(source, { ...place, text }))) {
      // There is nothing to send back, so it is a comment like any other.
      const request = { type: 'comment', action: 'create', text, set: { ...place, parent: ref } };
      await keepTextOnError(text, controllerIn(folders.at(root), env).run(request));
      await vscode.commands.executeCommand('vis.open', { root, ref });
    }
    thread.dispose();
  }
  host.command('vis.jobComments.add', oncePerText(addComment));
  host.command('vis.jobComments.delete', (comment: { id?: string }) => comments.remove([comment]));

  let decidedAt = -Infinity;

  /** A verdict is on the work that the user has before them, and on no other. */
  function decides(
    name: string,
    act: (of: DiffOf, fork: string, pending: PendingLineComment[]) => Promise<boolean>,
  ): void {
    host.command(name, async (given?: DiffOf | vscode.Uri) => {
      // The second half of a double click would fall on the next diff.
      if (performance.now() < decidedAt + DOUBLE_CLICK_MS) return;
      decidedAt = performance.now();
      const of = given && 'work' in given ? given : tabs.active;
      if (!of) throw new Refusal('Open the diff first, with "Vis: Review Work to Land".');
      const { job } = jobOf(folders.at(of.root), of) ?? {};
      if (!isUpForReview(folders.at(of.root), of))
        throw new Refusal('The work has changed since you opened this diff.');
      const pending = comments.on(of);
      if (!(await act(of, job?.attempts.at(-1)?.fork ?? '', pending))) return;
      await comments.remove(pending);
      await tabs.close(of);
    });
  }

  decides('vis.land', async ({ root, env, ref, work, attempt }, _, { length }) => {
    const question = `Land it, and discard ${counted(length, 'comment')} that its agent has not seen?`;
    if (length > 0 && !(await warnModal(question, undefined, 'Land'))) return false;
    await folders.at(root).ask('judge', env, ref, { is: 'accept', work: work ?? '', attempt });
    return true;
  });

  decides('vis.sendBack', async ({ root, env, ref, attempt }, fork, pending) => {
    const typed = await input({
      title:
        attempt === undefined ? 'Send Back' : `Send Back Attempt ${attempt}, and End the Others`,
      prompt:
        pending.length > 0
          ? `With ${counted(pending.length, 'comment')}. Add a summary, if you like.`
          : 'What should its agent change?',
      validateInput: (text) =>
        pending.length > 0 || text.trim() ? undefined : 'Say what should change.',
    });
    if (typed === undefined) return false;
    const engine = folders.at(root);
    const folder = engine.forks.find(fork)?.folder;
    const words = reviewText(typed, pending, (file) => folder && readText(join(folder, file)));
    await keepTextOnError(
      typed,
      engine.ask('judge', env, ref, { is: 'send-back', words, attempt }),
    );
    return true;
  });
}
