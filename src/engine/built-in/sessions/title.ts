import { oneLine } from '../../system/text';
import { askText } from '../router/one-shot';
import type { Router } from '../router/router';
import type { SessionStore } from './store';

const TITLE_LENGTH = 60;
const REQUEST_LENGTH = 2000;

/** A session's title until it has a better one. */
export function workingTitle(request: string): string {
  return oneLine(request, TITLE_LENGTH);
}

/** Asks the cheapest model for a title, if the request was too long to be one. */
export async function improveTitle(
  { sessions, usage }: SessionStore,
  router: Router,
  { id, request, signal }: { id: string; request: string; signal: AbortSignal },
): Promise<void> {
  const prompt = oneLine(request, REQUEST_LENGTH);
  const isUnnamed = (): boolean => sessions.byId(id)?.title === workingTitle(request);
  if (prompt === workingTitle(request) || !isUnnamed()) return;
  const system = 'Write a title of at most six words for this request. Reply with only the title.';
  const text = await askText(router, { system, prompt }, signal, (reply) => usage.add(id, reply));
  const title = workingTitle(router.redact(text).replace(/^["#*\s]+|["*.\s]+$/g, ''));
  if (title && isUnnamed()) sessions.rename(id, title);
}
