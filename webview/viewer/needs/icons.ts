import type { NeedCard } from '../../../src/engine/overview/need-cards';

export const NEED_ICONS: Readonly<Record<NeedCard['kind'], string>> = {
  question: 'question',
  plan: 'map',
  permission: 'shield',
  review: 'diff-multiple',
  parked: 'debug-pause',
  dialog: 'bell-dot',
};
