import type { ModelQuestion } from '../extensions/api';
import { askCode, askText, type OneShot, type TextAnswer } from '../router/one-shot';
import type { Router } from '../router/router';
import type { ToolboxHost } from '../tools/types';
import type { TurnScope } from './turn';

/** A toolbox outlives its turns, so each of its calls goes to the turn that is running. */
export interface CurrentTurn {
  /** Throws between turns. */
  scope(): TurnScope;
  redact(text: string): string;
  warn(text: string): void;
}

export function toolboxHost(current: CurrentTurn): ToolboxHost {
  async function oneShot<Answer extends TextAnswer>(
    ask: (router: Router, question: OneShot) => Promise<Answer>,
    question: ModelQuestion,
    signal: AbortSignal,
  ): Promise<Answer> {
    const { router, spend } = current.scope();
    const answer = await ask(router, { ...question, signal, onPartialReply: spend });
    spend(answer.reply);
    return answer;
  }

  return {
    approve: (request, signal) => current.scope().host.approve(request, signal),
    gate: (paths) => current.scope().host.gate(paths),

    askText: async (question, signal) => (await oneShot(askText, question, signal)).text,
    askCode: async (question, signal) => (await oneShot(askCode, question, signal)).blocks,
    redact: (text) => current.redact(text),
    notice: (text) => current.warn(text),
  };
}
