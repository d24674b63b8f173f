import { Refusal } from '../../system/errors';
import { unknownName } from '../../system/nearest';
import type { LiveSession } from '../live-session';
import type { Router } from '../router/router';
import type { ModelInfo } from '../router/types';
import { priceText } from '../wording';

/** The model that a user means by `name`: `provider/name`, `name`, or part of either. */
export function modelNamed(router: Router, name: string): ModelInfo {
  const [first] = router.models([name]);
  if (first?.id.toLowerCase().includes(name.trim().toLowerCase())) return first;
  const known = router.models().map(({ id }) => id);
  throw new Refusal(`${unknownName('model', name, known)} Models are set in ~/.vis/config.yml.`);
}

export function chooseModel({ id, turn, store }: LiveSession, name: string): string {
  const { router, prefer } = turn;
  if (name !== '') {
    const model = name === 'default' ? null : modelNamed(router, name).id;
    store.sessions.setModel(id, model);
    return `This session now uses ${model ?? 'the default model'}.`;
  }
  const lines = router
    .models(prefer)
    .map(
      (model, at) => `- \`${model.id}\`: ${priceText(model.price)}${at === 0 ? ' (in use)' : ''}`,
    );
  return lines.join('\n') || 'No model is set up. Run "Vis: Set Provider" in VS Code.';
}
