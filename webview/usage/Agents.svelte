<!-- @component How each agent has done in the project's runs. -->
<script lang="ts">
  import { capitalized } from '../../src/engine/overview/labels';
  import type { TrackRecord } from '../../src/engine/runs/view';
  import { dollars } from '../../src/engine/system/text';

  let { project, records }: { project: string; records: readonly TrackRecord[] } = $props();
</script>

<table>
  <caption class="caption">Agents in the latest runs of {project}</caption>
  <thead>
    <tr><th>Agent</th><th>Passed at the first try</th><th>Cost per landed to-do</th></tr>
  </thead>
  <tbody>
    {#each records as { agent, tried, firstTry, costPerLanded } (agent)}
      <tr>
        <td>{capitalized(agent)}</td>
        <td>{firstTry} of {tried}</td>
        <td>{costPerLanded === null ? 'unknown' : dollars(costPerLanded)}</td>
      </tr>
    {/each}
  </tbody>
</table>

<style>
  table {
    justify-self: start;
    border-collapse: collapse;
  }
  caption,
  th {
    text-align: left;
  }
  th,
  td {
    padding: 4px 32px 4px 0;
  }
</style>
