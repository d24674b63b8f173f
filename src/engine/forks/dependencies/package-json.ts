/** Some fields of a `package.json`, as text to compare or search. One that is broken is given whole. */
export function packageFields(text: string | undefined, names: readonly string[]): string {
  try {
    const fields = JSON.parse(text?.replace(/^\uFEFF/, '') ?? '{}') as Record<
      string,
      unknown
    > | null;
    return JSON.stringify(names.map((name) => fields?.[name]));
  } catch (error) {
    if (error instanceof SyntaxError) return text ?? '';
    throw error;
  }
}
