import { createInterface } from 'node:readline/promises';
import type { Need } from '../../overview/needs-you';
import { answerPermission, type PermissionAnswer } from '../../owner/answer-permission';
import { messageOf } from '../../system/errors';
import { printable, visible } from '../../system/text';
import { warn } from '../invocation';
import type { Context } from './context';
import { todoDiff } from './diff';
import { attach } from './seats';
import { accept, retry, sendBack, skip } from './verdicts';

const LOOK_MS = 300;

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
  context: Context,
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
    (need.kind === 'question' && need.ref !== null ? environment.read(need.ref).body : '');
  const parts = [
    need.text,
    !need.text.endsWith(detail) && detail.trimEnd(),
    labels.map((label, at) => `  ${at + 1}. ${label}`).join('\n'),
  ];
  process.stdout.write(`\n${printable(visible(parts.filter(Boolean).join('\n')))}\n`);
  const gone = new AbortController();
  const looking = setInterval(() => isOpen() || gone.abort(), LOOK_MS);
  const terminal = createInterface({ input: process.stdin, output: process.stdout }).on(
    'SIGINT',
    leave,
  );
  // Keys that were pressed before the question showed answer nothing.
  await new Promise((resolve) => setTimeout(resolve, LOOK_MS));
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

function choicesFor(context: Context, need: Need): Choices {
  const { controller, environment, ask } = context;
  const [n, seat] = [need.todo ?? '', need.seat ?? ''];
  const act = (type: string, action: string, text?: string): Promise<unknown> =>
    controller.run({ type, action, n: need.ref ?? '', text });
  const permit = (answer: PermissionAnswer): Promise<unknown> =>
    answerPermission(environment.state, ask, need.id, answer);
  const offered = (take: (words: string) => unknown): Choices => ({
    options: Object.fromEntries(need.options.map((option) => [option, () => take(option)])),
    words: { means: 'your own words', take },
  });
  const toAgent = {
    means: 'words for its agent',
    take: (words: string) => sendBack(context, [n, words], {}),
  };
  const terminal = { 'Open its terminal': () => attach(context, [seat], {}) };
  switch (need.kind) {
    case 'question':
      return offered((words) => act('question', 'complete', words));
    case 'plan':
      return need.action === 'continue'
        ? { options: { Continue: () => act('plan', 'continue') }, yes: 'Continue' }
        : { options: {} };
    case 'permission': {
      if (need.permission?.kind === 'question')
        return offered((text) => permit({ allowed: true, text }));
      const yes = { allowed: true, text: null };
      const forRun = need.permission?.kind === 'command' && {
        'Allow for This Run': () => permit({ ...yes, forRun: true }),
      };
      return {
        options: {
          Allow: () => permit(yes),
          ...forRun,
          Deny: () => permit({ allowed: false, text: null }),
        },
        ...{ yes: 'Allow', no: 'Deny' },
        words: { means: 'a reason to deny it', take: (text) => permit({ allowed: false, text }) },
      };
    }
    case 'review':
      return {
        options: {
          'Show the diff': () => todoDiff(context, [n], {}),
          Land: () => accept(context, [n], {}),
        },
        yes: 'Land',
        words: toAgent,
      };
    case 'dialog':
      return { options: terminal };
    case 'parked':
      if (need.todo === null) return { options: {} };
      return {
        options: {
          'Try again': () => retry(context, [n], {}),
          'Take it out of the run': () => skip(context, [n], {}),
          ...(need.seat && terminal),
        },
        words: toAgent,
      };
  }
}
