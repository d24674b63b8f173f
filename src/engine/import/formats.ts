export const FORMATS = ['backlog', 'journal'] as const;

export type Format = (typeof FORMATS)[number];
