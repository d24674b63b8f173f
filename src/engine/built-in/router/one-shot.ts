import type { CodeBlock, ModelQuestion } from '../extensions/api';
import type { Router } from './router';
import type { ModelReply } from './types';

/** Asks one question outside any conversation. `spend` gets every reply that is billed. */
export async function askText(
  router: Router,
  { messages = [], system, prompt, ...options }: ModelQuestion,
  signal: AbortSignal,
  spend: (reply: ModelReply) => void,
): Promise<string> {
  const reply = await router.ask({
    cheapest: true,
    ...options,
    signal,
    onPartialReply: spend,
    messages: [
      ...(system ? [{ role: 'system', text: system } as const] : []),
      ...messages,
      ...(prompt ? [{ role: 'user', text: prompt } as const] : []),
    ],
  });
  spend(reply);
  return reply.message.text.trim();
}

/** Like `askText`, but asks the usual model, and returns the fenced code blocks of its answer. */
export async function askCode(
  router: Router,
  question: ModelQuestion,
  signal: AbortSignal,
  spend: (reply: ModelReply) => void,
): Promise<CodeBlock[]> {
  const text = await askText(router, { cheapest: false, ...question }, signal, spend);
  const { default: MarkdownIt } = await import('markdown-it');
  return new MarkdownIt()
    .parse(text, {})
    .filter(({ type }) => type === 'fence')
    .map(({ info, content }) => ({ lang: info.trim().split(/\s/)[0] ?? '', source: content }));
}
