import type { Variables } from '../system/programs';

/** The variables that give git these settings, after any that `variables` gives it already. */
export function gitSettings(
  variables: Variables,
  settings: Readonly<Record<string, string>>,
): Record<string, string> {
  const first = Number(variables.GIT_CONFIG_COUNT) || 0;
  const entries = Object.entries(settings);
  const added = entries.flatMap(([key, value], at): [string, string][] => [
    [`GIT_CONFIG_KEY_${first + at}`, key],
    [`GIT_CONFIG_VALUE_${first + at}`, value],
  ]);
  return { ...Object.fromEntries(added), GIT_CONFIG_COUNT: String(first + entries.length) };
}
