import { createInterface } from 'node:readline/promises';
import type { Invocation } from './invocation';

export function canConfirm({ json }: Pick<Invocation, 'json'>): boolean {
  return process.stdin.isTTY && process.stdout.isTTY && !json;
}

/** Ctrl+C and Ctrl+D close the prompt, which counts as no. */
export function confirm(question: string): Promise<boolean> {
  const prompt = createInterface({ input: process.stdin, output: process.stdout });
  return new Promise<boolean>((resolve) => {
    const decline = (): void => resolve(false);
    prompt.once('close', decline);
    prompt
      .question(`${question} [y/N] `)
      .then((answer) => resolve(/^y(es)?$/i.test(answer.trim())), decline);
  }).finally(() => prompt.close());
}
