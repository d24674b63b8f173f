import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import * as vscode from 'vscode';
import {
  contextOf,
  counted,
  type LineComment,
  linesAt,
  locate,
  openAttemptOf,
  readText,
  Refusal,
  reviewText,
  Scheduler,
} from '../../engine';
import { input } from '../actions/perform';
import { linesOf } from '../actions/send';
import { oncePerText } from '../comments/once';
import { type Host, setContext } from '../host';
import { DOUBLE_CLICK_MS } from '../toasts';
import { keepTextOnError } from '../unsent-text';
import type { DiffTabs } from './diff-tabs';
import { type DiffOf, SCHEME, sourceOf } from './documents';
import { headerOf, isUpForReview, jobOf } from './header';

const KEY = 'line comments';

/** It waits, through reloads and new versions of the work, for as long as its agent has the job. */
interface Pending extends LineComment, Omit<DiffOf, 'work'> {
  readonly id: string;
  /** See `authorOf`. Comments from earlier versions of Vis have none. */
  readonly author?: string;
}

interface Wanted {
  readonly uri: vscode.Uri;
  readonly line: number;
  readonly label: string;
  readonly comment: vscode.Comment & { readonly id?: string };
}

/** The header of a job's diff, its comment gutter, and Land and Send Back. */
export function registerJobReview(host: Host, tabs: DiffTabs): void {
  const { folders, context } = host;
  /** Stands for the attempt whose work a diff shows, while that is open. */
  const authorOf = (of: Omit<DiffOf, 'work'>): string | undefined => {
    const engine = folders.all.find(({ root }) => root === of.root);
    const found = engine && jobOf(engine, of);
    const attempt = found?.run.ended === null && openAttemptOf(found.job);
    return attempt ? `${found.run.id} ${attempt.fork}` : undefined;
  };
  const isStale = (each: Pending): boolean =>
    folders.all.some(({ root }) => root === each.root) &&
    each.author !== undefined &&
    each.author !== authorOf(each);
  const all = (): Pending[] =>
    context.workspaceState.get<Pending[]>(KEY, []).filter((each) => !isStale(each));
  const pendingOn = ({ root, env, ref, attempt }: DiffOf): Pending[] =>
    all().filter(
      (each) =>
        each.root === root && each.env === env && each.ref === ref && each.attempt === attempt,
    );
  const save = async (pending: Pending[]): Promise<void> => {
    await context.workspaceState.update(KEY, pending);
    scheduler.soon();
  };
  const drop = (gone: { id?: string }[]): Promise<void> =>
    save(all().filter(({ id }) => !gone.some((each) => each.id === id)));

  const controller = host.own(vscode.comments.createCommentController('vis-job', 'Vis'));
  controller.options = { placeHolder: 'What should change here?' };
  controller.commentingRangeProvider = {
    provideCommentingRanges: ({ uri, lineCount }) =>
      sourceOf(uri)?.is === 'after' ? [new vscode.Range(0, 0, lineCount - 1, 0)] : [],
  };

  function wantedIn(document: vscode.TextDocument): Wanted[] {
    const { uri } = document;
    const source = sourceOf(uri);
    const engine = folders.all.find(({ root }) => root === source?.root);
    if (engine && source?.is === 'header') {
      const comment = headerOf(engine, source, source.since, pendingOn(source).length);
      return comment ? [{ uri, line: 0, label: 'What was done', comment }] : [];
    }
    if (engine && source?.is === 'asked') {
      const brief = engine.workspace.environment(source.env).readIfThere(source.ref)?.body.trim();
      // An image would be fetched unasked, so it shows as a link.
      const body = new vscode.MarkdownString(brief?.replaceAll('![', '!\u200b['));
      return brief
        ? [
            {
              uri,
              line: 0,
              label: 'What was asked',
              comment: { body, author: { name: 'To-do' }, mode: vscode.CommentMode.Preview },
            },
          ]
        : [];
    }
    if (source?.is !== 'after') return [];
    return pendingOn(source)
      .filter(({ file }) => file === source.file)
      .map(({ id, text, ...place }) => ({
        uri,
        ...placeIn(document, place),
        comment: {
          id,
          body: text,
          author: { name: 'You' },
          label: 'goes with Send Back',
          contextValue: 'pending',
          mode: vscode.CommentMode.Preview,
        },
      }));
  }

  const threads = new Map<string, vscode.CommentThread>();
  const scheduler = new Scheduler(() => {
    const of = tabs.active;
    const engine = folders.all.find(({ root }) => root === of?.root);
    setContext('vis.landingShown', !!of && !!engine && isUpForReview(engine, of));
    setContext(
      'vis.landings',
      host.needs.all.some(({ card }) => card.kind === 'review'),
    );
    const wanted = new Map(
      vscode.workspace.textDocuments
        .flatMap(wantedIn)
        .map((each) => [`${each.uri.toString()} ${each.comment.id}`, each]),
    );
    for (const [key, thread] of threads)
      if (!wanted.has(key) && threads.delete(key)) thread.dispose();
    for (const [key, { uri, line, label, comment }] of wanted) {
      const known = threads.get(key);
      if (known && textOf(known.comments[0]) !== textOf(comment)) known.comments = [comment];
      if (known) continue;
      const thread = controller.createCommentThread(uri, new vscode.Range(line, 0, line, 0), [
        comment,
      ]);

      threads.set(
        key,
        Object.assign(thread, {
          label,
          canReply: false,
          collapsibleState: vscode.CommentThreadCollapsibleState.Expanded,
        }),
      );
    }
  }, host.log);
  for (const on of [folders.onAnyChange, host.needs.onChange, tabs.changes.on])
    on(() => scheduler.soon());
  host.own(
    vscode.workspace.onDidOpenTextDocument(({ uri }) => uri.scheme === SCHEME && scheduler.soon()),
  );

  host.command(
    'vis.jobComments.add',
    oncePerText(async ({ thread, text }: vscode.CommentReply) => {
      const source = sourceOf(thread.uri);
      if (source?.is !== 'after' || !thread.range) return;
      const { root, env, ref, file } = source;
      const document = await vscode.workspace.openTextDocument(thread.uri);
      const whole = document
        .lineAt(thread.range.start)
        .range.union(document.lineAt(thread.range.end).range);
      const span = { start: document.offsetAt(whole.start), end: document.offsetAt(whole.end) };
      const place = {
        file,
        lines: linesOf(whole),
        quote: document.getText(whole),
        context: contextOf(document.getText(), span),
      };
      const engine = folders.at(root);
      if (source.work !== null && authorOf(source) !== undefined)
        await save([
          ...all(),
          { id: randomUUID(), author: authorOf(source), root, env, ref, ...place, text },
        ]);
      else {
        // There is nothing to send back, so it is a comment like any other.
        const set = { ...place, parent: ref };
        await keepTextOnError(
          text,
          engine.workspace
            .controller(engine.controller.caller, env)
            .run({ type: 'comment', action: 'create', text, set }),
        );
        await vscode.commands.executeCommand('vis.open', { root, ref });
      }
      thread.dispose();
    }),
  );
  host.command('vis.jobComments.delete', (comment: Wanted['comment']) => drop([comment]));

  let decidedAt = -Infinity;

  /** A verdict is on the work that the user has before them, and on no other. */
  function decides(
    name: string,
    act: (of: DiffOf, fork: string, pending: Pending[]) => Promise<boolean>,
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
      const pending = pendingOn(of);
      if (!(await act(of, job?.attempts.at(-1)?.fork ?? '', pending))) return;
      await drop(pending);
      await tabs.close(of);
    });
  }

  decides('vis.land', async ({ root, env, ref, work, attempt }, _, { length }) => {
    const question = `Land it, and discard ${counted(length, 'comment')} that its agent has not seen?`;
    if (length > 0 && !(await vscode.window.showWarningMessage(question, { modal: true }, 'Land')))
      return false;
    await folders.at(root).ask('judge', env, ref, { is: 'accept', work: work ?? '', attempt });
    return true;
  });

  decides('vis.sendBack', async ({ root, env, ref, attempt }, fork, pending) => {
    const typed = await input({
      title: 'Send Back',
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

/** A pending comment follows its lines into a newer version of the work. */
function placeIn(
  document: vscode.TextDocument,
  { lines, quote, context }: Pick<LineComment, 'lines' | 'quote' | 'context'>,
): Pick<Wanted, 'line' | 'label'> {
  const text = document.getText();
  const span = locate(text, quote, Number.parseInt(lines), context);
  const last = Number((span ? linesAt(text, span) : lines).split('-').at(-1));
  return {
    line: Math.min(last, document.lineCount) - 1,
    label: span || !quote.trim() ? 'Pending' : 'Pending, and outdated',
  };
}

function textOf(comment: vscode.Comment | undefined): string {
  return typeof comment?.body === 'object' ? comment.body.value : (comment?.body ?? '');
}
