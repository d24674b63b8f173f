import type { ConfiguredModel } from './catalog';

/** The models that match `names`, in that order. An exact match excludes partial ones. */
export function preferred(
  all: readonly ConfiguredModel[],
  names: readonly string[],
): ConfiguredModel[] {
  const matches = names
    .map((name) => name.trim().toLowerCase())
    .filter(Boolean)
    .flatMap((name) => {
      const exact = all.filter(({ info }) =>
        [info.id, info.name].some((each) => each.toLowerCase() === name),
      );
      return exact.length > 0
        ? exact
        : all.filter(({ info }) => info.id.toLowerCase().includes(name));
    });
  return [...new Set(matches)];
}

/** Models with no known price come last: unknown is not free. */
export function cheapestFirst(all: readonly ConfiguredModel[]): ConfiguredModel[] {
  const rate = ({ info: { price } }: ConfiguredModel): number =>
    price ? price.input + price.output : Number.MAX_VALUE;
  return all.toSorted((a, b) => rate(a) - rate(b));
}
