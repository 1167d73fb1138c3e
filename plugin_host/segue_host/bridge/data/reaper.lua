-- Segue: continue the selected MIDI items. `segue daw install` writes this file.
--[[exchange.lua]]

local project = reaper.EnumProjects(-1)

local function ticks_at(seconds) return ticks(reaper.TimeMap2_timeToQN(project, seconds)) end

local function edges(item)
  local position = reaper.GetMediaItemInfo_Value(item, "D_POSITION")
  return ticks_at(position), ticks_at(position + reaper.GetMediaItemInfo_Value(item, "D_LENGTH"))
end

-- A looped item's notes come round again until its end.
local function notes_of(item, take, start, stop)
  local notes, _, count = {}, reaper.MIDI_CountEvts(take)
  local length, in_quarters = reaper.GetMediaSourceLength(reaper.GetMediaItemTake_Source(take))
  local looped = in_quarters and reaper.GetMediaItemInfo_Value(item, "B_LOOPSRC") == 1
  local period = math.max(ticks(length / reaper.GetMediaItemTakeInfo_Value(take, "D_PLAYRATE")), 1)
  for index = 0, count - 1 do
    local _, _, muted, first, last, channel, pitch, velocity = reaper.MIDI_GetNote(take, index)
    first = ticks(reaper.MIDI_GetProjQNFromPPQPos(take, first))
    last = ticks(reaper.MIDI_GetProjQNFromPPQPos(take, last))
    for shift = 0, looped and stop - first or 0, period do
      if not muted then table.insert(notes, { first + shift, last + shift, pitch, velocity, channel }) end
    end
  end
  return notes
end

local function is_free(track, start, stop)
  if not (track and reaper.ValidatePtr2(project, track, "MediaTrack*")) then return false end
  for index = 0, reaper.CountTrackMediaItems(track) - 1 do
    local first, last = edges(reaper.GetTrackMediaItem(track, index))
    if first < stop and last > math.max(start, selection.stop) then return false end
  end
  return true
end

local function new_track(name)
  local index = reaper.CountTracks(project)
  reaper.InsertTrackAtIndex(index, true)
  local track = reaper.GetTrack(project, index)
  reaper.GetSetMediaTrackInfo_String(track, "P_NAME", name, true)
  return track
end

-- One item a track, with Segue's takes as its takes. An item is the only way to a new, empty MIDI source.
local function place(takes, reply)
  local track = is_free(takes.track, reply.start, reply.stop) and takes.track or new_track(takes.name)
  local item
  for number, notes in ipairs(takes) do
    local made = reaper.CreateNewMIDIItemInProj(track, takes.start / TICKS, reply.stop / TICKS, true)
    local take = reaper.GetActiveTake(made)
    if item then
      local source, spare = reaper.GetMediaItemTake_Source(take), take
      take = reaper.AddTakeToMediaItem(item)
      reaper.SetMediaItemTake_Source(spare, reaper.PCM_Source_CreateFromType("MIDI"))
      reaper.SetMediaItemTake_Source(take, source)
      reaper.DeleteTrackMediaItem(track, made)
    end
    item = item or made
    reaper.GetSetMediaItemTakeInfo_String(take, "P_NAME", "Segue take " .. number, true)
    for _, note in ipairs(notes) do
      local first = reaper.MIDI_GetPPQPosFromProjQN(take, note[1] / TICKS)
      local last = reaper.MIDI_GetPPQPosFromProjQN(take, note[2] / TICKS)
      reaper.MIDI_InsertNote(take, false, false, first, last, note[5], note[3], note[4], true)
    end
    reaper.MIDI_Sort(take)
  end
  reaper.SetActiveTake(reaper.GetTake(item, 0))
end

for index = 0, reaper.CountSelectedMediaItems(project) - 1 do
  local item = reaper.GetSelectedMediaItem(project, index)
  local take, track = reaper.GetActiveTake(item), reaper.GetMediaItem_Track(item)
  if take and reaper.TakeIsMIDI(take) then
    local start, stop = edges(item)
    select_clip(track, select(2, reaper.GetTrackName(track)), start, stop, notes_of(item, take, start, stop))
  end
end
if #selection == 0 then return reaper.MB("Select the MIDI items to continue.", "Segue", 0) end

local first_seconds = reaper.TimeMap2_QNToTime(project, (selection.start + 1) / TICKS)
local _, first_bar = reaper.TimeMap2_timeToBeats(project, first_seconds)
local poll = ask(function(bar)
  local _, start, _, numerator, denominator, bpm = reaper.TimeMap_GetMeasureInfo(project, first_bar + bar)
  return ticks(start), numerator, denominator, bpm
end, function(words)
  return reaper.ExecProcess('"' .. table.concat(words, '" "') .. '"', -2)  -- -2: do not wait, and show no console
end)

local function wait()
  local reply = reaper.EnumProjects(-1) == project and poll()
  if not reply then return reaper.defer(wait) end
  if reply.error then return reaper.MB(reply.error, "Segue", 0) end
  reaper.Undo_BeginBlock2(project)
  for _, takes in ipairs(reply) do place(takes, reply) end
  reaper.Undo_EndBlock2(project, "Segue: continue", -1)
  reaper.UpdateArrange()
end
wait()
