import { partsMarkdown, statusSuffix } from '../../agents/chat/markdown';
import { stepParts } from '../../agents/chat/steps';
import type { Session } from './sessions';
import type { SessionStore } from './store';

/** A whole session as Markdown, its sub-loops included. */
export function exportSession(store: SessionStore, session: Session, level = 1): string {
  const heading = (depth: number, text: string): string =>
    `${'#'.repeat(Math.min(level + depth, 6))} ${text}`;
  const turns = store.turns.of(session.id).flatMap((turn) => {
    const steps = store.turns.steps(turn.id);
    const children = store.sessions.children(session.id, turn.id);
    return [
      heading(1, 'You'),
      turn.request,
      heading(1, `Vis${statusSuffix(turn.status)}`),
      partsMarkdown((turn.status === 'complete' ? steps.slice(0, -1) : steps).flatMap(stepParts)),
      ...children.map((child) => exportSession(store, child, level + 2)),
      turn.answer,
    ];
  });
  const title = `${session.parent ? 'Sub-loop: ' : ''}${session.title ?? 'Untitled'}`;
  return [heading(0, title), ...turns].filter(Boolean).join('\n\n');
}
