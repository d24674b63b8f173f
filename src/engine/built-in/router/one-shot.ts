import type { ModelMessage } from './messages';
import type { Router } from './router';
import type { ModelReply, ModelRequest } from './types';

/** One question, outside any turn: whole `messages`, or a `prompt` with an optional `system`. */
export interface OneShot extends Omit<ModelRequest, 'messages' | 'tool'> {
  readonly messages?: readonly ModelMessage[];
  readonly system?: string;
  readonly prompt?: string;
}

export interface TextAnswer {
  readonly text: string;
  readonly reply: ModelReply;
}

export interface CodeAnswer extends TextAnswer {
  readonly blocks: { readonly lang: string; readonly source: string }[];
}

/** Plain text, from the cheapest model unless `prefer` names one. */
export async function askText(router: Router, question: OneShot): Promise<TextAnswer> {
  const { messages = [], system, prompt, ...options } = question;
  const reply = await router.ask({
    cheapest: true,
    ...options,
    messages: [
      ...(system ? [{ role: 'system', text: system } as const] : []),
      ...messages,
      ...(prompt ? [{ role: 'user', text: prompt } as const] : []),
    ],
  });
  return { text: reply.message.text.trim(), reply };
}

/** The fenced code blocks of an answer from the usual model. */
export async function askCode(router: Router, question: OneShot): Promise<CodeAnswer> {
  const answer = await askText(router, { cheapest: false, ...question });
  const { default: MarkdownIt } = await import('markdown-it');
  const blocks = new MarkdownIt()
    .parse(answer.text, {})
    .filter(({ type }) => type === 'fence')
    .map(({ info, content }) => ({ lang: info.trim().split(/\s/)[0] ?? '', source: content }));
  return { ...answer, blocks };
}
