import { createInterface } from 'node:readline/promises';
import pLimit from 'p-limit';
import type { ApprovalRequest, ApprovalVerdict } from '../../agents/chat/chat-view';
import { blockState, errorForUser } from '../../agents/chat/steps';
import { warn } from '../../cli/invocation';
import type { Controller } from '../../resources/controller';
import { messageOf, Refusal } from '../../system/errors';
import { oneLine, visible } from '../../system/text';
import { rulesAndPins } from '../../workflow/rules-and-pins';
import { askInRecord, closeAnswered } from '../seat/question';
import type { Turns } from '../sessions/turns';
import type { TurnEvent, TurnHost } from '../turn/request';
import { APPROVAL_QUESTIONS } from '../wording';
import { printToStderr } from './context';

export interface TerminalOptions {
  readonly session: string;
  readonly turns: Turns;
  /** Acts as the agent. */
  readonly controller: Controller;
  readonly yes: boolean;
  /** Called on Ctrl+C during a question, when the terminal sends a key instead of a signal. */
  readonly stop: () => void;
}

/** Hosts a `vis run` turn. It has no gate, because the user's own prompt started it. */
export function terminalHost({ session, turns, controller, yes, stop }: TerminalOptions): TurnHost {
  const oneAtATime = pLimit(1);
  return {
    async approve(request, signal) {
      if (yes && request.kind === 'shell') return 'once';
      if (process.stdin.isTTY && process.stderr.isTTY)
        return oneAtATime(ask, request, signal, stop);
      if (request.kind === 'undo') return 'deny';
      const refusal =
        request.kind === 'shell'
          ? `There is no terminal in which to approve "${oneLine(request.subject, 80)}". To allow commands: vis run --yes`
          : `${request.subject} needs the user's approval, which --yes does not give.`;
      warn(refusal);
      throw new Refusal(refusal);
    },
    gate: () => Promise.resolve(null),
    briefing() {
      const { environment } = controller;
      return (environment.isOn('standing') ? rulesAndPins(environment) : [])
        .filter(({ lines }) => lines.length > 0)
        .map(({ heading, lines }) => [`## ${heading}`, ...lines].join('\n- '))
        .join('\n\n');
    },
    prompted() {
      closeAnswered(controller, turns, session).catch((error) => warn(messageOf(error)));
      return null;
    },
    ask: (question) => askInRecord(controller, question),
    onEvent: (event, from) => show(event, from === session ? '' : '  '),
  };
}

async function ask(
  request: ApprovalRequest,
  signal: AbortSignal,
  stop: () => void,
): Promise<ApprovalVerdict> {
  const { kind, subject, detail } = request;
  printToStderr(
    visible(`\n${APPROVAL_QUESTIONS[kind]}\n${subject}${kind === 'shell' ? '' : `\n${detail}`}`),
  );
  const lines = createInterface({ input: process.stdin, output: process.stderr }).on(
    'SIGINT',
    stop,
  );
  try {
    const choices = kind === 'shell' ? '[y]es, [a]lways, [N]o: ' : '[y]es, [N]o: ';
    const answer = (await lines.question(choices, { signal })).trim();
    return /^y(es)?$/i.test(answer) ? 'once' : /^a(lways)?$/i.test(answer) ? 'always' : 'deny';
  } finally {
    lines.close();
  }
}

function show(event: TurnEvent, indent: string): void {
  if (event.type === 'notice' || event.type === 'warning') warn(event.text);
  if (!process.stderr.isTTY) return;
  if (event.type === 'block-started') printToStderr(`${indent}> ${oneLine(event.code, 76)}`);
  if (event.type !== 'block-ended') return;
  const cause = errorForUser(event.block)?.trimEnd().split('\n').at(-1);
  const ending = [blockState(event.block), cause].filter(Boolean).join(': ');
  if (ending) printToStderr(`${indent}  ${oneLine(ending, 76)}`);
}
