import * as vscode from 'vscode';
import type { Engine } from '../../engine/engine';
import type { Summary } from '../../engine/record/resource';
import type { Order } from '../../engine/resources/bus';
import { whyNot } from '../../engine/resources/manifest';
import { threadOf, parentOf } from '../../engine/resources/threads';
import { input } from '../actions/perform';
import { resourceOf, type Given } from '../actions/targets';
import type { Draft } from '../comments/drafts';
import { saveEdits } from '../files';
import { setContext, type Host } from '../host';
import { keeping } from '../typed';

const VERDICTS = {
  approve: { label: 'Approve', says: 'Approved.' },
  reject: { label: 'Request Changes', says: 'Please make the changes in my comments.' },
  comment: { label: 'Comment', says: '' },
};
type Verdict = keyof typeof VERDICTS;

/** A review gathers comments, and sends them with a verdict as one delivery. */
export function registerReview(host: Host): void {
  const { folders, drafts } = host;
  const item = host.own(
    vscode.window.createStatusBarItem('review', vscode.StatusBarAlignment.Left, 18),
  );
  Object.assign(item, {
    name: 'Vis: Review',
    command: 'vis.submitReview',
    tooltip: 'Submit the review',
  });
  const inView = (): Draft[] => folders.all.flatMap((engine) => drafts.of(engine));
  const refresh = (): void => {
    const count = inView().length;
    setContext('vis.reviewing', count > 0);
    item.text = `$(comment-draft) Review: ${count} pending`;
    if (count > 0) item.show();
    else item.hide();
  };
  drafts.changes.on(refresh);
  folders.onAnything(refresh);

  async function submit(engine: Engine, verdict: Verdict, on?: Summary): Promise<void> {
    const all = drafts.of(engine);
    const pending = on ? all.filter((draft) => subjectOf(engine, draft)?.ref === on.ref) : all;
    const { label, says } = VERDICTS[verdict];
    const prompt = pending.length > 0 ? 'A summary, if you like' : 'What should change?';
    const needsWords = verdict === 'reject' && pending.length === 0;
    const validateInput = (typed: string): string | undefined =>
      needsWords && !typed.trim() ? 'Say what should change.' : undefined;
    const words =
      on && verdict === 'approve' ? '' : await input({ title: label, prompt, validateInput });
    if (words === undefined) return;
    const subjects = on ? [on] : pending.flatMap((draft) => subjectOf(engine, draft) ?? []);
    // The verdict is on the text that the user sees.
    for (const { path } of subjects) await keeping(words, saveEdits(engine, path));
    const stored: string[] = [];
    const submitting = engine.controller.transact(({ environment, act, caller }) => {
      for (const { id, text, place } of pending) {
        // A comment outlives what it was on, with its quote.
        const gone = environment.resolve(place.parent ?? null)?.deleted !== null;
        const set = { ...place, parent: gone ? null : (place.parent ?? null) };
        act({ type: 'comment', action: 'create', text, set }, caller);
        stored.push(id);
      }
      for (const order of verdictOrders(engine, verdict, subjects, words, says)) act(order, caller);
    });
    await keeping(words, submitting).finally(() => drafts.remove(stored));
  }

  host.command('vis.submitReview', async () => {
    const items = Object.entries(VERDICTS).map(([verdict, { label }]) => ({
      label,
      verdict: verdict as Verdict,
    }));
    const title = `Submit ${inView().length} pending`;
    const chosen = await vscode.window.showQuickPick(items, { title });
    const reviewed = folders.all.filter((engine) => drafts.of(engine).length > 0);
    for (const engine of reviewed) if (chosen) await submit(engine, chosen.verdict);
  });

  host.command('vis.discardReview', async () => {
    const question = `Discard ${inView().length} pending?`;
    const sure = await vscode.window.showWarningMessage(question, { modal: true }, 'Discard');
    if (sure) await drafts.remove(inView().map(({ id }) => id));
  });

  for (const verdict of ['approve', 'reject'] as const) {
    host.command(`vis.${verdict}`, async (given: Given) => {
      const chosen = await resourceOf(folders, given, VERDICTS[verdict].label);
      if (chosen) await submit(chosen.engine, verdict, chosen.engine.environment.read(chosen.ref));
    });
  }
}

/** What can be approved gets the verdict itself. For anything else it goes as a message. */
function verdictOrders(
  { environment }: Engine,
  verdict: Verdict,
  subjects: readonly Summary[],
  words: string,
  says: string,
): Order[] {
  const judged = [...new Map(subjects.map((each) => [each.ref, each])).values()].filter((each) => {
    const type = environment.type(each.type);
    return verdict in type.words && whyNot(type, verdict, each) === null;
  });
  const orders = judged.map(({ type, ref }) => ({
    type,
    action: verdict,
    n: ref,
    text: verdict === 'reject' ? words || says : undefined,
  }));
  const text = judged.length === 0 ? `${says} ${words}`.trim() : verdict === 'approve' ? words : '';
  return [
    ...orders,
    ...(text ? [{ type: 'message', action: 'create', text: `Review: ${text}` }] : []),
  ];
}

function subjectOf({ environment }: Engine, { place }: Draft): Summary | undefined {
  const parent = environment.resolve(place.parent ?? null);
  return parent?.type === 'comment' ? parentOf(environment, threadOf(environment, parent)) : parent;
}
