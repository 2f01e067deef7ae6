"""The letters that OCR often or sometimes takes for others, for mending and for search."""

from collections.abc import Iterator

# Each entry is printed letters, then what they are read as.
OFTEN = """
    e:c,o c:e h:b,li n:u,ii u:n,ii m:rn,in rn:m i:l l:i,I,1 s:f w:vv y:v d:cl li:h,H,U ll:U il:U f:t t:f b:h
    R:E,K и:н,п н:и,п п:н,и с:е е:с ъ:ь ѣ:ь,ъ,б ш:щ щ:ш л:д д:л
"""
SOMETIMES = """
    a:n,s,d,ii,4 b:li,lj c:o,r d:tl,il,ci,ol,rl e:r,s,6,f f:l,j,i,r,J g:s,q,y,e h:il,n,k,ii,ti,Ii,l,lr
    i:t,r,f,1,!,I j:f k:h,lc,lt,ic,Ic l:t,j,f,J,!,| m:ni,iu,ui,nn,iii,ra,ru,ir,tn,ur,ii,im,rri,ih,ro
    n:ri,a,h,r,ti,o,tt,q,il,ir,li o:e,c,0,6,n,d,p,q p:j,n,y,ji,o q:g r:t,i,v,n,x,f,c,l s:a,e,5,8,l,t,g
    t:l,i,r,c,j u:ti,li,it,ri,n,tt,h,ij v:y,r,b w:v,av,\\v,^v,Av,iv,vr,tv,xv,vi,m,Ay,vy x:z y:j,v,r æ:se,ce,ai,a
    ß:st,B,ss,fs,h
    tl:d it:h lt:h fe:k
    in:m,ia,ui,iu ni:m un:im,tm,xm,mi,m,vm um:im,imi,un,mn ur:iu,m,tu,iur ul:id,td,xd,iil ri:n,h ii:u,n il:u,h,d
    li:u,h,b,k ll:u,h,H,n,d,ii,B fi:h,n,ti,ii,B,S,d,u,f,li fl:ti,d,H,n,f,ii ae:se,ce,sc,ai,ie,ffi lf:K kn:lai
    ff:fif,fl,fi,f,S ct:d,ft,cl,6t,dl,et,a ss:ff,fl st:ft,fl,ll,lt,d,f sh:fli,fti,lh,ih,fb,fh,m,Ih si:fi,li,h cl:d
    rt:it,n th:tii,di,m,ih,Ui,Ih ti:u,d,h rm:nn,im,nm,mi nn:im,rm,mi,m rr:n,ir,m ra:m rs:is ch:di,d,h tt:u,n,ll tz:h
    B:E,R,D,H,13 C:G,O,0,E D:O,B E:F,B,K,R F:P,E,T,K,I G:C,O,Gr,Q,Cr H:II,IT,Ii,Il,N,M,U,B,li,ll,Pi,Fl,R
    I:l,1,T,J,L,f,i,Z J:T,I,Z K:R,E,X L:I,T,E,Ii M:H,N,Al,AI,IVI,Af,IM N:K,X,H,IN,M O:0,C,Q,G,D P:F,R,E,I Q:O
    R:B,H,P,Il,It S:8,5,B,C,G T:I,Y,F,1,7 U:TJ,IT,II,IJ V:Y,B W:VV,AV,AY,V,\\V,TV,YV Y:V,T
    б:о,6,ѣ в:и,н,к,з г:т,ь,і т:г,ш к:н,х,в о:с,е,а а:я,о,л ь:ъ,ѣ ы:ьі,ьг і:1,i ц:п,и ч:н з:э я:л ш:ін,пі м:н,и ν:υ,v
    υ:ν,ο σ:ο,α ο:σ,α α:σ,ο ι:τ,ν γ:ν,τ τ:γ,ι
"""


def readings_in(table: str) -> Iterator[tuple[str, str]]:
    """Yield each confusion of a table, as the printed letters and what they are read as."""
    for entry in table.split():
        printed, readings = entry.split(":")
        yield from ((printed, read) for read in readings.split(","))
