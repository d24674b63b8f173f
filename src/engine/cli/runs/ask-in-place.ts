import { createInterface } from 'node:readline/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import type { NeedAction } from '../../overview/need-actions';
import type { Need } from '../../overview/needs-you';
import { takeAction } from '../../overview/take-action';
import { messageOf } from '../../system/errors';
import { printable, visible } from '../../system/text';
import { warn } from '../invocation';
import type { RunCommandContext } from './context';
import { todoDiff } from './diff';
import { attach } from './seats';
import { accept, sendBack } from './verdicts';

const POLL_MS = 300;
/** A plan is read before it is judged, which takes more than one line of a terminal. */
const NEED_A_PAGE: readonly NeedAction['does'][] = ['approve', 'approve-and-run', 'reject', 'open'];

interface Choices {
  readonly options: Readonly<Record<string, () => unknown>>;
  /** The options that "y" and "n" stand for. */
  readonly yes?: string;
  readonly no?: string;
  /** What other words do, if anything. */
  readonly words?: { readonly means: string; readonly take: (words: string) => unknown };
}

/**
 * Puts one need to the user in their terminal. Resolves to false if they pass it over, and gives up
 * when it is dealt with elsewhere.
 */
export async function askInPlace(
  context: RunCommandContext,
  need: Need,
  isOpen: () => boolean,
  leave: () => never,
): Promise<boolean> {
  const { options, words, yes, no } = choicesFor(context, need);
  const isAnswer = (need.permission ?? need).kind === 'question' && need.cause === null;
  const labels = Object.keys(options);
  if (labels.length === 0 && !words) return false;
  const { environment } = context;
  const detail =
    need.permission?.subject ??
    need.cause ??
    (need.kind === 'question' && need.ref !== null ? environment.read(need.ref).body : '');
  const parts = [
    need.text,
    !need.text.endsWith(detail) && detail.trimEnd(),
    labels.map((label, at) => `  ${at + 1}. ${label}`).join('\n'),
  ];
  process.stdout.write(`\n${printable(visible(parts.filter(Boolean).join('\n')))}\n`);
  const gone = new AbortController();
  const looking = setInterval(() => isOpen() || gone.abort(), POLL_MS);
  const terminal = createInterface({ input: process.stdin, output: process.stdout }).on(
    'SIGINT',
    leave,
  );
  // Keys that were pressed before the question showed answer nothing.
  await sleep(POLL_MS);
  terminal.write(null, { ctrl: true, name: 'u' });
  const prompt = `${[labels.length > 0 && 'A number', words?.means].filter(Boolean).join(', or ')} (Enter passes): `;
  const typed = await terminal.question(prompt, { signal: gone.signal }).then(
    (text) => text.trim(),
    () => null,
  );
  clearInterval(looking);
  terminal.close();
  if (!typed) return typed === null && gone.signal.aborted;
  const meant = /^y(es)?$/i.test(typed) ? yes : /^no?$/i.test(typed) ? no : undefined;
  const label =
    labels[Number(typed) - 1] ??
    meant ??
    labels.find((each) => each.toLowerCase() === typed.toLowerCase());
  // Such words would mean nothing to an agent that has asked no question.
  if (label === undefined && !isAnswer && /^(\d+|y(es)?|no?|ok)$/i.test(typed)) {
    warn(`Choose by a number from 1 to ${labels.length}.`);
    return true;
  }
  try {
    await (label === undefined ? words?.take(typed) : options[label]?.());
  } catch (error) {
    warn(messageOf(error));
  }
  return true;
}

function choicesFor(context: RunCommandContext, need: Need): Choices {
  const n = need.todo ?? '';
  if (need.kind === 'review' && need.cause === null) {
    return {
      options: {
        'Show the diff': () => todoDiff(context, [n], {}),
        Land: () => accept(context, [n], {}),
      },
      yes: 'Land',
      words: { means: 'words for its agent', take: (words) => sendBack(context, [n, words], {}) },
    };
  }
  const take = (action: NeedAction, words: string | null = null): unknown => {
    if (action.does === 'show-seat') return attach(context, [need.seat ?? ''], {});
    if (action.does === 'review') return todoDiff(context, [n], { attempt: action.attempt });
    return takeAction(need, action, words, context);
  };
  const actions = need.actions.filter(({ does }) => !NEED_A_PAGE.includes(does));
  const plain = actions.filter(({ asks, optional }) => !asks || optional);
  const typed = actions.find(({ asks }) => asks);
  const labelOf = (does: string): string | undefined => {
    const action = plain.find((each) => each.does === does && each.text === undefined);
    return action && labelIn(action);
  };
  return {
    options: Object.fromEntries(plain.map((action) => [labelIn(action), () => take(action)])),
    yes: labelOf('allow') ?? labelOf('continue'),
    no: labelOf('deny'),
    words: typed && { means: meaningOf(typed), take: (words) => take(typed, words) },
  };
}

function labelIn({ does, label }: NeedAction): string {
  return does === 'show-seat' ? 'Open its terminal' : label.replace(/…$/, '');
}

function meaningOf({ does, asks = '' }: NeedAction): string {
  if (does === 'send-back') return 'words for its agent';
  if (does === 'deny') return 'a reason to deny it';
  return does === 'answer-run' ? asks.replace('The', 'the') : 'your own words';
}
