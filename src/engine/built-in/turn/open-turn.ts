import type { Turns } from '../sessions/turns';
import { ModelContext } from './context';
import { historyOf } from './history';
import type { ModelTurn, TurnScope } from './turn';

export interface TurnStart {
  readonly session: string;
  readonly turns: Turns;
  readonly system: string;
  /** The request, with any template expanded. */
  readonly text: string;
  /** The Python of earlier turns is gone. */
  readonly variablesLost: boolean;
}

const VARIABLES_LOST = 'Python has restarted, so the variables of earlier turns are gone.';

/** Assembles what the model is first shown. */
export function openTurn(scope: TurnScope, opening: TurnStart): ModelTurn {
  const { id, request, host, router, config, trace, prefer } = scope;
  const { session, turns, system, text, variablesLost } = opening;
  const { sections, lastStep, notes: news } = historyOf(turns, session);
  if (variablesLost && sections.length > 0) news.push(VARIABLES_LOST);
  const parts = [
    ...news.map((each) => `[vis] ${each}`),
    text,
    request.attachment,
    host.prompted?.(),
  ];
  const prompt = router.redact([...parts, scope.schema?.instruction].filter(Boolean).join('\n\n'));
  turns.describe(id, 'model', prompt);
  scope.emit({ type: 'prompted' });

  return {
    ...scope,
    context: new ModelContext({ role: 'system', text: router.redact(system) }, sections, {
      role: 'user',
      text: prompt,
      images: request.images,
    }),
    firstStep: lastStep + 1,
    model: router.models(prefer)[0],
    reasoning: request.reasoning ?? config.turn.reasoning,
    get contextBudget(): number {
      return Math.min(request.maxContextTokens ?? Infinity, this.model?.contextWindow ?? Infinity);
    },
    persist(step) {
      turns.addStep(id, step);
      trace.push(step);
      scope.emit({ type: 'step', step });
    },
    debug(stage, data) {
      request.debug?.(
        router.redact(`iteration ${trace.length + 1} ${stage} ${JSON.stringify(data)}`),
      );
    },
  };
}
