-- `segue daw install` writes this file.
ardour {
  ["type"] = "EditorAction",
  name = "Segue: continue",
  author = "Segue",
  license = "GPL-3.0-only",
  description = [[Puts Segue's takes of what comes next after the selected MIDI regions.]],
}

function factory() return function()
--[[exchange.lua]]

local function ticks_of(beats)
  local whole, part = tostring(beats):match("(-?%d+):(-?%d+)")  -- Ardour 7 gives scripts no number for it
  return ticks(whole + part / Temporal.ticks_per_beat)
end

local function position_of(tick) return Temporal.timepos_t.from_ticks(tick * Temporal.ticks_per_beat // TICKS) end

local function edges(region)
  local map = Temporal.TempoMap.read()
  return ticks_of(map:quarters_at(region:position())), ticks_of(map:quarters_at(region:position() + region:length()))
end

local function say(text)
  LuaDialog.Message("Segue", text, LuaDialog.MessageType.Info, LuaDialog.ButtonType.Close):run()
end

local function notes_of(region, start)
  local notes, shift = {}, start - ticks_of(region:start():beats())
  for note in ARDOUR.LuaAPI.note_list(region:midi_source(0):model()):iter() do
    local first = shift + ticks_of(note:time())
    table.insert(notes, { first, first + ticks_of(note:length()), note:note(), note:velocity(), note:channel() })
  end
  return notes
end

local function is_free(track, start, stop)
  if not track then return false end
  for region in track:playlist():region_list():iter() do
    local first, last = edges(region)
    if first < stop and last > math.max(start, selection.stop) then return false end
  end
  return true
end

local function new_track(name)
  local midi = ARDOUR.ChanCount(ARDOUR.DataType("midi"), 1)  -- asking for audio outputs too can crash Ardour 7
  local synth = ARDOUR.LuaAPI.new_plugin_info("ACE Reasonable Synth", ARDOUR.PluginType.LV2)
  local order, mode = ARDOUR.PresentationInfo.max_order, ARDOUR.TrackMode.Normal
  return Session:new_midi_track(midi, midi, true, synth, nil, nil, 1, name, order, mode, true):front()
end

-- Importing a file is the only way that a script has to a new MIDI region.
local function write_midi(path, notes, start)
  local events, bytes, before = {}, {}, start
  for _, note in ipairs(notes) do
    table.insert(events, { note[1], string.char(0x90 | note[5], note[3], note[4]) })
    table.insert(events, { note[2], string.char(0x80 | note[5], note[3], 64) })
  end
  table.sort(events, function(a, b) return a[1] < b[1] or a[1] == b[1] and a[2]:byte() < b[2]:byte() end)
  for index, event in ipairs(events) do
    local wait = event[1] - before
    bytes[index], before = string.char(0x80 | wait >> 14, 0x80 | wait >> 7 & 127, wait & 127) .. event[2], event[1]
  end
  local file = assert(io.open(path, "wb"))
  file:write(string.pack(">c4I4I2I2I2c4s4", "MThd", 6, 0, 1, TICKS, "MTrk", table.concat(bytes) .. "\0\255\47\0"))
  file:close()
end

local function id_of(thing) return thing:to_stateful():id():to_s() end

-- Returns a region that is on no track yet, or nil if the import was cancelled.
local function import(name, notes, start)
  local path, files, known = FOLDER .. "/" .. name .. ".mid", C.StringVector(), {}
  for _, region in ARDOUR.RegionFactory.regions():iter() do known[id_of(region)] = true end
  write_midi(path, notes, start)
  files:push_back(path)
  Editor:do_import(files, Editing.ImportDistinctFiles, Editing.ImportAsRegion, ARDOUR.SrcQuality.SrcBest,
    ARDOUR.MidiTrackNameSource.SMFTrackNumber, ARDOUR.MidiTempoMapDisposition.SMFTempoIgnore,
    position_of(start), ARDOUR.PluginInfo(), ARDOUR.Track(), false)
  os.remove(path)
  for _, region in ARDOUR.RegionFactory.regions():iter() do
    if not known[id_of(region)] then return region end
  end
end

-- The takes lie on top of each other, with the first on top and the others muted. It is all one step to undo.
local function place(reply)
  for _, takes in ipairs(reply) do
    local route = takes.track and Session:route_by_id(PBD.ID(takes.track))
    local track = route and not route:isnil() and route:to_track()
    takes.playlist = (is_free(track, reply.start, reply.stop) and track or new_track(takes.name)):playlist()
    for number, notes in ipairs(takes) do
      notes.region = #notes > 0 and import("Segue take " .. number, notes, takes.start)
    end
  end
  Session:begin_reversible_command("Segue: continue")
  for _, takes in ipairs(reply) do
    takes.playlist:to_stateful():clear_changes()
    for number = #takes, 1, -1 do
      if takes[number].region then
        takes.playlist:add_region(takes[number].region, position_of(takes.start), 1, false, 0, 0, false)
        local region = takes.playlist:top_region_at(position_of(takes.start + 1))  -- Ardour has made a copy
        region:set_name("Segue take " .. number)
        region:set_length(Temporal.timecnt_t.from_ticks((reply.stop - takes.start) * Temporal.ticks_per_beat // TICKS))
        region:set_opaque(false)
        region:set_muted(number > 1)
      end
    end
    Session:add_stateful_diff_command(takes.playlist:to_statefuldestructible())
  end
  Session:commit_reversible_command(nil)
end

local selected = {}
for region in Editor:get_selection().regions:regionlist():iter() do selected[id_of(region)] = true end
for route in Session:get_tracks():iter() do
  for region in route:to_track():playlist():region_list():iter() do
    if selected[id_of(region)] and not region:to_midiregion():isnil() then
      local start, stop = edges(region)
      select_clip(id_of(route), route:name(), start, stop, notes_of(region:to_midiregion(), start))
    end
  end
end
if #selection == 0 then return say("Select the MIDI regions to continue.") end

local first_bar = Temporal.TempoMap.read():bbt_at(position_of(selection.start)).bars
local poll = ask(function(bar)
  local map = Temporal.TempoMap.read()
  local start = ticks_of(map:quarters_at_bbt(Temporal.BBT_TIME(first_bar + bar, 1, 0)))
  local meter = map:meter_at(position_of(start))
  return start, meter:divisions_per_bar(), meter:note_value(), map:quarters_per_minute_at(position_of(start))
end, function(words)
  return pcall(os.forkexec, table.unpack(words))
end)

-- A progress window that is done is out of sight, but each call to it still lets the editor work.
local editor, reply = LuaDialog.ProgressWindow("Segue", false), nil
editor:done()
while not reply do
  editor:progress(0, "")
  ARDOUR.LuaAPI.usleep(5000)
  reply = poll()
end
if reply.error then return say(reply.error) end
place(reply)

end end
