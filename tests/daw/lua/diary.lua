ardour { ["type"] = "dsp", name = "Diary", license = "GPL-3.0-only", author = "Segue", description = "Keeps MIDI" }

function dsp_ioconfig() return { { midi_in = 1, midi_out = 1, audio_in = -1, audio_out = -1 } } end

function dsp_init()
  frame = 0
  self:shmem():allocate(40001)
  self:shmem():clear()
end

function dsp_run(inputs, outputs, frames)
  local numbers = self:shmem():to_int(0):array()
  for _, event in ipairs(midiin) do
    local at = 2 + 4 * numbers[1]
    numbers[at], numbers[1] = frame + event.time - 1, numbers[1] + 1
    for index = 1, 3 do numbers[at + index] = event.data[index] or 0 end
  end
  frame = frame + frames
  for channel, input in ipairs(inputs) do ARDOUR.DSP.copy_vector(outputs[channel], input, frames) end
end
