// Refuses the final answer while the project's check command fails. To use it, copy it to
// ~/.vis/extensions/, set `check: npm test` in ~/.vis/config.yml, and type /reload.

/** @type {import('./vis-extension').Extension} */
export default {
  name: 'check',
  description: "Refuses the final answer while the project's check fails.",
  active: ({ check }) => check !== null,
  prompt: ({ check }) => `Your answer is accepted only once \`${check}\` passes.`,

  async validate(_answer, { check, exec }) {
    const { code, output } = await exec(String(check));
    return code === 0 ? undefined : `\`${check}\` fails:\n${output.slice(-4000)}`;
  },
};
