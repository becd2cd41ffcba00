on run argv
	set wanted to item 1 of argv
	set marker to missing value
	if (count of argv) > 1 then set marker to item 2 of argv
	if application id "com.mitchellh.ghostty" is not running then error "Ghostty is not running"
	-- Ghostty may take a moment to read the marker.
	repeat 3 times
		tell application id "com.mitchellh.ghostty"
			repeat with aTerminal in (get terminals)
				set isWanted to false
				try
					set isWanted to ((tty of aTerminal) is wanted)
				on error
					-- Ghostty 1.3 has no tty.
					if marker is not missing value then
						set itsFolder to (working directory of aTerminal) as text
						set isWanted to (itsFolder ends with marker)
					end if
				end try
				if isWanted then
					focus aTerminal
					activate
					return
				end if
			end repeat
		end tell
		delay 0.05
	end repeat
	error "no tab of Ghostty has its tty"
end run
