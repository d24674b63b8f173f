export const FORMATS = ['backlog', 'journal', 'tasks', 'taskmaster', 'beads', 'github'] as const;

export type Format = (typeof FORMATS)[number];

export const OTHER_NAMES: ReadonlyMap<string, Format> = new Map([
  ...['spec-kit', 'speckit', 'kiro', 'openspec', 'todo'].map((name) => [name, 'tasks'] as const),
  ['task-master', 'taskmaster'],
  ['gh', 'github'],
]);

/** Those that are one file, with the places where a project keeps it. */
export const USUAL_FILES = {
  tasks: ['tasks.md', 'TODO.md', 'todo.md'],
  taskmaster: ['tasks.json', 'tasks/tasks.json', '.taskmaster/tasks/tasks.json'],
  beads: ['issues.jsonl', '.beads/issues.jsonl'],
  github: ['issues.json'],
} as const;

export type FileFormat = keyof typeof USUAL_FILES;
