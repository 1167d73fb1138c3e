-- What both scripts share: the request to Segue and its reply. Times are in ticks from the project's start.
-- A note is { start, stop, pitch, velocity, channel }.
local TICKS, PATIENCE_SECONDS = 960, 60

local function ticks(quarters) return math.floor(quarters * TICKS + 0.5) end

-- The selection: the notes that sound in each selected clip, by track.
local selection = { start = math.huge, stop = 0 }

local function select_clip(track, name, start, stop, notes)
  local entry
  for _, other in ipairs(selection) do
    if other.track == track then entry = other end
  end
  if not entry then
    entry = { track = track, name = name }
    table.insert(selection, entry)
  end
  for _, note in ipairs(notes) do
    note[2] = math.min(math.max(note[2], note[1] + 1), stop)
    if start <= note[1] and note[1] < stop and note[4] > 0 then table.insert(entry, note) end
  end
  selection.start, selection.stop = math.min(selection.start, start), math.max(selection.stop, stop)
end

local function read_reply(file, origin)
  local reply = {}
  for line in file:lines() do
    local word, rest = line:match("^(%a+) ?(.*)")
    local numbers, track = {}, reply[#reply]
    for number in rest:gmatch("-?%d+") do table.insert(numbers, tonumber(number)) end
    if word == "error" then
      reply.error = rest
    elseif word == "span" then
      reply.start, reply.stop = numbers[1] + origin, numbers[2] + origin
    elseif word == "track" then
      table.insert(reply, { track = (selection[numbers[1]] or {}).track, name = rest:match("^%d+ ?(.*)") })
    elseif word == "take" then
      table.insert(track, {})
    elseif word == "note" then
      numbers[1], numbers[2] = numbers[1] + origin, numbers[2] + origin
      track.start = math.min(track.start or reply.start, numbers[1])  -- a note may be pushed ahead of its bar
      table.insert(track[#track], numbers)
    end
  end
  return reply
end

-- `bar_at(n)` gives the start, numerator, denominator and tempo of the selection's bar n, counted from 0.
-- `launch(words)` starts a command without waiting. Returns a function that gives the reply once there is one:
-- a list of tracks, each a list of takes, each a list of notes; or a table with an `error`.
local function ask(bar_at, launch)
  local stem = string.format("%s/%d-%s", FOLDER, os.time(), (tostring(selection):gsub("%W", "")))
  local file = io.open(stem .. ".request", "wb")
  if not file then return function() return { error = "Run `segue daw install` again." } end end
  local origin, bar = bar_at(0), 0
  file:write("segue 1\n")
  repeat
    local start, numerator, denominator, bpm = bar_at(bar)
    local millibeats = math.floor(bpm * 1000 + 0.5)  -- a fraction might be written with a comma
    file:write(string.format("bar %d %d %d %de-3\n", start - origin, numerator, denominator, millibeats))
    bar = bar + 1
  until bar_at(bar) >= selection.stop
  for _, entry in ipairs(selection) do
    file:write("track ", (entry.name:gsub("%c", " ")), "\n")
    for _, note in ipairs(entry) do
      file:write(string.format("note %d %d %d %d %d\n", note[1] - origin, note[2] - origin, table.unpack(note, 3)))
    end
  end
  file:write(string.format("end %d\n", selection.stop - origin))
  file:close()

  local words = { table.unpack(COMMAND) }
  for _, word in ipairs({ "daw", "answer", stem .. ".request" }) do table.insert(words, word) end
  local deadline = launch(words) and os.time() + PATIENCE_SECONDS or 0
  return function()
    local reply = os.time() > deadline and { error = "Segue did not answer. `segue doctor` checks it." } or nil
    local answer = io.open(stem .. ".reply", "rb")
    if answer then
      reply = read_reply(answer, origin)
      answer:close()
    end
    if reply then
      os.remove(stem .. ".request")
      os.remove(stem .. ".reply")
    end
    return reply
  end
end
