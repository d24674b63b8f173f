<!-- @component The seats, questions and plans that wait for the user. -->
<script lang="ts">
  import Button from '../../ui/Button.svelte';
  import Icon from '../../ui/Icon.svelte';
  import Actions from '../resource/Actions.svelte';
  import { store } from '../store.svelte';

  const MAX_SHOWN = 50;
  const seats = $derived([...store.seats.values()].filter(({ needsUser }) => needsUser));
  const rows = $derived([...store.rows.values()]);
</script>

{#if seats.length + rows.length > 0}
  <section>
    <h2 class="caption">Needs you · {seats.length + rows.length}</h2>
    {#each seats as { id, name, state, why, decision } (id)}
      <div class="need needs-you">
        <p class="muted kind"><Icon name="bell-dot" /> {name} · {state}</p>
        <p>{why ?? decision}</p>
        <p>
          <Button
            primary
            label="Show {name}"
            onclick={() => store.command('showSeat', { seat: id })}
          />
        </p>
      </div>
    {/each}
    {#each rows.slice(0, MAX_SHOWN) as row (row.resource.ref)}
      {const { resource, standing } = $derived(row)}
      {const type = $derived(store.typeNamed(resource.type))}
      <div class="need needs-you">
        <button onclick={() => store.command('open', { ref: resource.ref })}>
          <Icon name={type?.icon ?? 'note'} />
          <b>{resource.title}</b>
          {#if !('options' in resource.data)}<span class="muted kind">{standing.state}</span>{/if}
        </button>
        {#if type && store.writable}<Actions {row} {type} brief />{/if}
      </div>
    {/each}
  </section>
{/if}

<style>
  section {
    display: grid;
    flex: 0 1 auto;
    grid-template-columns: minmax(0, 1fr);
    gap: 6px;
    max-height: 66%;
    margin-bottom: 6px;
    padding: 6px 12px 10px;
    overflow-y: auto;
    border-bottom: 1px solid var(--line);
  }
  .need {
    display: grid;
    gap: 4px;
    padding: 6px 9px 9px;
    border: 1px solid var(--line);
    border-left: 3px solid var(--tone);
    border-radius: 4px;
    overflow-wrap: anywhere;
  }
  .kind {
    font-size: 12px;
  }
  button {
    margin-bottom: 2px;
  }
  b {
    font-weight: 600;
  }
  button:hover b {
    text-decoration: underline;
  }
</style>
