; Adds $INSTDIR to the user's PATH, or removes it. NSIS's own strings would cut a long PATH short, so
; the value is only ever held in a buffer, as ";VALUE;".
;
; $0 result    $1 the registry key    $2 the value's type    $3 a size in bytes
; $4 the buffer    $5 VALUE in it    $6 ";$INSTDIR;" in it, or 0    $7 a place in it

!define PATH_KEY 0x80000001 ; HKEY_CURRENT_USER
!define PATH_ACCESS 3 ; KEY_QUERY_VALUE and KEY_SET_VALUE
!define PATH_IS_UNSET 2 ; ERROR_FILE_NOT_FOUND
!define PATH_USUAL_TYPE 2 ; REG_EXPAND_SZ

; `edit` is Add or Remove. If the value cannot be read, it is left alone.
!macro EditUserPath edit
  System::Store S
  System::Call 'advapi32::RegCreateKeyExW(p ${PATH_KEY}, w "Environment", i 0, p 0, i 0, i ${PATH_ACCESS}, p 0, *p .r1, p 0) i .r0'
  ${If} $0 = 0
    System::Call 'advapi32::RegQueryValueExW(p r1, w "Path", p 0, p 0, p 0, *i 0 r3)'
    IntOp $0 ${NSIS_MAX_STRLEN} * 4
    IntOp $0 $0 + $3
    System::Alloc $0
    Pop $4
    System::Call 'kernel32::lstrcpyW(p r4, w ";")'
    IntPtrOp $5 $4 + 2
    System::Call 'advapi32::RegQueryValueExW(p r1, w "Path", p 0, *i .r2, p r5, *i r3) i .r0'
    ${If} $0 = ${PATH_IS_UNSET}
      StrCpy $0 0
      StrCpy $2 ${PATH_USUAL_TYPE}
    ${EndIf}
    ${If} $0 = 0
      System::Call 'kernel32::lstrcatW(p r4, w ";")'
      StrCpy $7 ";$INSTDIR;"
      System::Call 'shlwapi::StrStrIW(p r4, w r7) p .r6'
      !insertmacro UserPath${edit}
    ${EndIf}
    System::Free $4
    System::Call 'advapi32::RegCloseKey(p r1)'
  ${EndIf}
  ${If} $0 <> 0
    DetailPrint "PATH could not be changed (error $0)."
  ${EndIf}
  System::Store L
!macroend

!macro UserPathAdd
  ${If} $6 P= 0
    ; A closing semicolon stays the last character, so that removing gives the very same value back.
    System::Call 'kernel32::lstrlenW(p r5) i .r3'
    IntOp $3 $3 - 1
    IntOp $3 $3 * 2
    IntPtrOp $7 $4 + $3
    System::Call '*$7(&i2 .r0)'
    ${If} $3 = 0
      StrCpy $0 "$INSTDIR;"
    ${ElseIf} $0 = 59
      StrCpy $0 "$INSTDIR;;"
    ${Else}
      StrCpy $0 ";$INSTDIR;"
    ${EndIf}
    IntPtrOp $7 $7 + 2
    System::Call 'kernel32::lstrcpyW(p r7, w r0)'
    !insertmacro UserPathSave
  ${EndIf}
!macroend

!macro UserPathRemove
  ${If} $6 P<> 0
    StrLen $3 ";$INSTDIR"
    IntOp $3 $3 * 2
    IntPtrOp $7 $6 + $3
    System::Call 'kernel32::lstrlenW(p r7) i .r3'
    IntOp $3 $3 + 1
    IntOp $3 $3 * 2
    System::Call 'kernel32::RtlMoveMemory(p r6, p r7, p r3)'
    !insertmacro UserPathSave
  ${EndIf}
!macroend

!macro UserPathSave
  System::Call 'kernel32::lstrlenW(p r5) i .r3'
  ${If} $3 <= 1
    System::Call 'advapi32::RegDeleteValueW(p r1, w "Path") i .r0'
  ${Else}
    ; The last semicolon becomes the end of the text.
    IntOp $3 $3 * 2
    IntPtrOp $7 $4 + $3
    System::Call '*$7(&i2 0)'
    System::Call 'advapi32::RegSetValueExW(p r1, w "Path", i 0, i r2, p r5, i r3) i .r0'
  ${EndIf}
  SendMessage ${HWND_BROADCAST} ${WM_SETTINGCHANGE} 0 "STR:Environment" /TIMEOUT=2000
!macroend
