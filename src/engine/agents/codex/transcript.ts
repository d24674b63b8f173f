import { statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { pathsIn, readFrom } from '../../system/files';
import { textOf, toolPart, type TranscriptReader } from '../terminal/transcript';

/** A transcript's first row names its parent within this many bytes. */
const HEAD_BYTES = 4096;
const DAY_MS = 86_400_000;

export interface CodexRow {
  readonly type?: string;
  readonly timestamp?: string;
  readonly payload?: {
    readonly type?: string;
    readonly role?: string;
    readonly content?: unknown;
    readonly input?: string;
    readonly name?: string;
    readonly arguments?: string;
    readonly output?: unknown;
    readonly error?: {
      readonly message?: string;
      readonly codex_error_info?: string | object | null;
    };
    readonly response_id?: string;
    readonly model?: string;
    readonly usage?: Readonly<Record<string, number | undefined>>;
  };
}

export const codexTranscript: TranscriptReader<CodexRow> = {
  // Each subagent has its own file, in the folder for the day on which it started.
  subagents(transcript, since) {
    const sessions = dirname(dirname(dirname(dirname(transcript))));
    const parents = new Map<string, string | undefined>();
    const firstDay = Math.max(since, Date.now() - 30 * DAY_MS);
    for (let day = firstDay; day < Date.now() + DAY_MS; day += DAY_MS) {
      const folder = join(sessions, ...new Date(day).toLocaleDateString('sv').split('-'));
      for (const path of pathsIn(folder)) {
        if ((statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0) < since) continue;
        const head = readFrom(path, 0, HEAD_BYTES).toString();
        parents.set(path, /"parent_thread_id":"([\w-]+)"/.exec(head)?.[1]);
      }
    }
    const family = new Set([transcript]);
    for (const member of family) {
      for (const [path, parent] of parents)
        if (parent && basename(member).includes(parent)) family.add(path);
    }
    return [...family].slice(1);
  },

  // `token_count` rows are not used, because a subagent's file repeats its parent's.
  replyOf({ type, timestamp = '', payload: { response_id: id, model, usage } = {} }) {
    if (type !== 'token_usage_record' || !id || !model || !usage) return null;
    const { input_tokens: input = 0, output_tokens: output = 0 } = usage;
    const { cached_input_tokens: cacheRead = 0, cache_write_input_tokens: cacheWrite = 0 } = usage;
    return { id, model, at: Date.parse(timestamp), input, output, cacheRead, cacheWrite };
  },

  partsOf({ type, payload }) {
    if (type !== 'response_item' || !payload?.type) return [];
    if (payload.type.endsWith('_call_output')) return [toolPart('output', textOf(payload.output))];
    if (payload.type.endsWith('_call'))
      return [toolPart('title', payload.input ?? `${payload.name} ${payload.arguments}`)];
    const text = textOf(payload.content);
    if (payload.role === 'assistant') return [{ is: 'text', text }];
    // Other messages are Codex's own instructions to the model.
    const said = payload.role === 'user' ? !text.startsWith('<') : text.startsWith('From Vis');
    return said ? [{ is: 'user', text }] : [];
  },
};
