import type { Move } from '../../support/cli-model';
import type { ModelRequest, Step } from '../../support/model-server';

/** What an agent does for to-do `n`, given what Vis has just told it. `null` is nothing. */
export type Work = (n: number, news: string, language: 'shell' | 'python') => string | null;

const todoIn = (news: string) => Number(/vis todo done (\d+)/.exec(news)?.[1]);

/** A model that does its to-do with one command whenever Vis wakes it, and then says so. */
export function worker(work: Work) {
  return ({ news }: { news: string }): Move => {
    const n = todoIn(news);
    const command = n && work(n, news, 'shell');
    return command ? { shell: `${command} && vis todo done ${n} "did ${n}"` } : 'ok';
  };
}

/** The same for the built-in agent. */
export function pythonWorker(work: Work) {
  return ({ turns, last }: ModelRequest): Step => {
    const n = turns.at(-1)?.role !== 'tool' && todoIn(last);
    const code = n && work(n, last, 'python');
    return code ? { code: `${code}\nawait vis("todo", "done", ${n}, "did ${n}")` } : 'ok';
  };
}
