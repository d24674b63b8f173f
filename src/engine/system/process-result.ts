import { finished } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import { AwakeTimer } from './clock';
import type { ManagedProcess } from './managed-process';

const HEAD_CHARS = 400_000;
const TAIL_CHARS = 100_000;
/** A process that left its group may hold the pipes for ever. */
const DRAIN_MS = 1000;

/** Waits for a process, and kills it once `seconds` have passed or `signal` is aborted. */
export async function resultOf(
  { child, ended, kill }: ManagedProcess,
  seconds: number,
  signal = new AbortController().signal,
  /** Gets all of the output as it comes, with the number of its stream. */
  listener?: (text: string, stream: number) => void,
): Promise<{ code: number | null; output: string }> {
  let [head, tail, total] = ['', '', 0];
  const streams = [child.stdout, child.stderr].filter((stream) => stream !== null);
  for (const [at, stream] of streams.entries()) {
    stream.setEncoding('utf8').on('data', (text: string) => {
      listener?.(text, at);
      const room = HEAD_CHARS - head.length;
      head += text.slice(0, room);
      tail = (tail + text.slice(room)).slice(-TAIL_CHARS);
      total += text.length;
    });
  }
  const drained = Promise.allSettled(streams.map((stream) => finished(stream)));
  let late = '';
  const timer = new AwakeTimer(seconds * 1000, () => {
    late = `\n[Stopped after ${seconds} s.]`;
    kill();
  });
  if (signal.aborted) kill();
  signal.addEventListener('abort', kill);
  const failure = await ended;
  timer.cancel();
  signal.removeEventListener('abort', kill);
  const draining = new AbortController();
  await Promise.race([drained, sleep(DRAIN_MS, undefined, { signal: draining.signal })]);
  draining.abort();
  for (const stream of streams) stream.destroy();
  if (failure) throw failure;
  signal.throwIfAborted();
  const leftOut = total - head.length - tail.length;
  const gap = leftOut > 0 ? `\n[${leftOut} characters left out]\n` : '';
  return {
    code: late ? null : child.exitCode,
    output: stripVTControlCharacters(head + gap + tail) + late,
  };
}
