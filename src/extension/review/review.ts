import * as vscode from 'vscode';
import type { Engine } from '../../engine/host/engine';
import { nameOf } from '../../engine/overview/labels';
import {
  awaitingVerdict,
  type ReviewVerdict,
  subjectOf,
  submitReview,
} from '../../engine/overview/review';
import type { Summary } from '../../engine/record/resource';
import { type CommandArgument, onResource, type Target, targetOf } from '../actions/targets';
import type { DraftComment } from '../comments/drafts';
import { setContext, type Host } from '../host';
import { escapeLabel } from '../escape-label';
import { keepTextOnError } from '../unsent-text';
import { saveEdits } from '../files';
import { versionShown } from './shown';
import { input, warnModal } from '../dialogs';
import { showItem, statusItem } from '../status-bar';

const LABELS = { approve: 'Approve', reject: 'Request Changes', comment: 'Comment' };

/** The one resource that a verdict is on. */
interface Subject {
  readonly engine: Engine;
  readonly resource: Summary;
  readonly seen: string;
  readonly toRun?: boolean;
}

/** A review gathers comments, and sends them with a verdict as one delivery. */
export function registerReview(host: Host): void {
  const { folders, drafts } = host;
  const item = statusItem(host, 'review', 'Vis: Review', -2);
  const inView = (): DraftComment[] => folders.all.flatMap((engine) => drafts.of(engine));
  const refresh = (): void => {
    const count = inView().length;
    setContext('vis.reviewing', count > 0);
    const text = `$(comment-draft) Review: ${count} pending`;
    showItem(
      item,
      count > 0 && { text, tooltip: 'Submit the review', command: 'vis.submitReview' },
    );
  };
  drafts.changes.on(refresh);
  folders.onAnyChange(refresh);

  /** One at a time, so that a double click finds no comment left to send again. */
  let sending: Promise<unknown> = Promise.resolve();
  function send(
    engine: Engine,
    verdict: ReviewVerdict,
    words: string,
    ids: string[],
    on?: Subject,
  ): Promise<void> {
    const sent = sending.then(async () => {
      const pending = drafts.of(engine).filter(({ id }) => ids.includes(id));
      if (pending.length === 0 && ids.length > 0) return;
      const subjects = pending.flatMap((draft) => subjectOf(engine.environment, draft) ?? []);
      for (const { path } of on ? [on.resource, ...subjects] : subjects)
        await saveEdits(engine, path);
      const named = on && { ref: on.resource.ref, seen: on.seen, toRun: on.toRun };
      await submitReview(engine.controller, { pending, verdict, words, on: named });
      await drafts.remove(ids);
    });
    sending = Promise.allSettled([sent]);
    return keepTextOnError(words, sent);
  }

  function askForWords(title: string, isNeeded: boolean): Promise<string | undefined> {
    return input({
      title,
      prompt: isNeeded ? 'What should change?' : 'A summary, if you like',
      validateInput: (typed) => (isNeeded && !typed.trim() ? 'Say what should change.' : undefined),
    });
  }

  /** A verdict is offered once for each plan that it could be on, by name. */
  function choices(
    given: Target,
  ): (vscode.QuickPickItem & { verdict: ReviewVerdict; on?: Subject })[] {
    return (['approve', 'reject', 'comment'] as const).flatMap((verdict) => {
      const named = folders.all.flatMap((engine) =>
        awaitingVerdict(engine.environment, drafts.of(engine), verdict).map((resource) => {
          const last = draftsOn(engine, resource).at(-1)?.seen;
          const seen = versionShown(engine, resource, given, last);
          const label = `${LABELS[verdict]}: ${nameOf(resource)}`;
          return {
            label,
            description: escapeLabel(resource.title),
            verdict,
            on: { engine, resource, seen },
          };
        }),
      );
      return named.length > 0 ? named : [{ label: LABELS[verdict], verdict }];
    });
  }

  function draftsOn(engine: Engine, { ref }: Summary): DraftComment[] {
    return drafts.of(engine).filter((draft) => subjectOf(engine.environment, draft)?.ref === ref);
  }

  host.command('vis.submitReview', async (given: CommandArgument) => {
    const ids = inView().map(({ id }) => id);
    const chosen = await vscode.window.showQuickPick(choices(await targetOf(folders, given)), {
      title: `Submit ${ids.length} pending`,
    });
    const words = chosen && (await askForWords(chosen.label, false));
    if (!chosen || words === undefined) return;
    const reviewed = folders.all.filter((engine) => drafts.of(engine).length > 0);
    // The verdict first: if it is refused, nothing is sent.
    const judged = chosen.on ? [chosen.on.engine] : reviewed;
    for (const engine of judged) await send(engine, chosen.verdict, words, ids, chosen.on);
    for (const engine of reviewed) await send(engine, 'comment', '', ids);
  });

  host.command('vis.discardReview', async () => {
    const ids = inView().map(({ id }) => id);
    if (await warnModal(`Discard ${ids.length} pending?`, undefined, 'Discard'))
      await drafts.remove(ids);
  });

  for (const verdict of ['approve', 'reject'] as const) {
    onResource(host, `vis.${verdict}`, LABELS[verdict], async (engine, ref, given) => {
      const resource = engine.environment.read(ref);
      const seen = versionShown(engine, resource, given);
      const ids = draftsOn(engine, resource).map(({ id }) => id);
      const title = `${LABELS[verdict]}: ${nameOf(resource)}`;
      const words = verdict === 'approve' ? '' : await askForWords(title, ids.length === 0);
      const on = { engine, resource, seen, toRun: given.toRun };
      if (words !== undefined) await send(engine, verdict, words, ids, on);
    });
  }
}
